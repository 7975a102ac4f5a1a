/* The memory of the MPS2 AN386. For the AN547, put -Wl,--defsym=bank_bytes=512K before -T.
   There is no heap. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = DEFINED(bank_bytes) ? bank_bytes : 4M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = DEFINED(bank_bytes) ? bank_bytes : 4M
}

timer = 0xe000e010;
reset_control = 0xe000ed0c;
coprocessor_access = 0xe000ed88;
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } > FLASH
    .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss : { *(.bss*) *(COMMON) . = ALIGN(4); zeros_end = .; } > RAM
    data_in_flash = LOADADDR(.data);
}
