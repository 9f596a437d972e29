/* The subcommands. Each takes its own name as argv[0], and returns the exit status. */
#ifndef RK_CLI_COMMANDS_H
#define RK_CLI_COMMANDS_H

int rk_command_convert(int argc, char **argv);
int rk_command_coverage(int argc, char **argv);
int rk_command_fuzz(int argc, char **argv);
int rk_command_import(int argc, char **argv);
int rk_command_install(int argc, char **argv);
int rk_command_merge(int argc, char **argv);
int rk_command_ops(int argc, char **argv);
int rk_command_report(int argc, char **argv);
int rk_command_run(int argc, char **argv);
int rk_command_triage(int argc, char **argv);
int rk_command_verify(int argc, char **argv);

#endif
