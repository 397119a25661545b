-- Slurm may be built with any Lua from 5.1 on.
std = "min"
max_line_length = 100
max_cyclomatic_complexity = 25
read_globals = {"slurm", "site"}
globals = {"slurm_job_submit", "slurm_job_modify"}
