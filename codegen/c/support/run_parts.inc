HELPER void run_parts(const fusec_parallel *parallel, fusec_task task, void *closure, int parts) {
    if (parallel)
        parallel->run(parallel->self, task, closure, parts);
    else
        for (int part = 0; part < parts; part++)
            task(closure, part);
}
