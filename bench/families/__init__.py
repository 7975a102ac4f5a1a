"""A small member of each family of Keras, torchvision and transformers, in several formats."""
