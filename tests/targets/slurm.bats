#!/usr/bin/env bats
# The job-array script, on a real slurmctld and slurmd. They have no authentication, so they and their clients
# run in a network namespace that holds nothing but loopback.

bats_require_minimum_version 1.5.0
load ../cli/toy

write_configuration() {
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd.pid
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
END
}

# The command takes the place of the shell, so that the process ID of a daemon is known.
in_cluster() {
    local user=()
    [ "$EUID" -eq 0 ] || user=(--user --preserve-credentials)
    exec nsenter --target "$NAMESPACE" --net "${user[@]}" "$@"
}

# eventually COMMAND...
eventually() {
    for _ in {1..600}; do
        "$@" && return
        sleep 0.1
    done
    tail "$BATS_FILE_TMPDIR"/*.log
    return 1
}

node_is_idle() {
    [ "$(in_cluster sinfo --noheader --format=%T)" = idle ]
}

queue_is_empty() {
    local jobs
    jobs=$(in_cluster squeue --noheader) && [ -z "$jobs" ]
}

# ended JOB_NAME: the state of each such job, on one line.
ended() {
    (in_cluster squeue --noheader --array --states=all --name="$1" --sort=i --format=%T) | sort | xargs
}

setup_file() {
    local here=$BATS_FILE_TMPDIR isolated=(unshare --net)
    [ "$EUID" -eq 0 ] || isolated+=(--map-current-user --keep-caps)
    "${isolated[@]}" true || skip "this user cannot make a network namespace"
    export SLURM_CONF="$here/slurm.conf" PATH="$RANKLE_BUILD/bin:$PATH:/usr/sbin:/sbin"
    export SCRIPT="$RANKLE_BUILD/share/rankle/fuzz.sbatch" TOY="$here/toy build/rankle/toy.so"
    copy_toy "$RANKLE_BUILD" "$here/toy"
    build_project "$RANKLE_BUILD" "$here/toy" "$here/toy build"

    mkdir "$here/state" "$here/spool"
    write_configuration "$here"
    # With only 127.0.0.1, getaddrinfo takes the machine to have no IPv4, and resolves nothing.
    "${isolated[@]}" sh -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec slurmctld -D' \
        >"$here/slurmctld.log" 2>&1 3>&- &
    export NAMESPACE=$!
    eventually test -s "$here/slurmctld.pid"
    in_cluster slurmd -D -N node >"$here/slurmd.log" 2>&1 3>&- &
    export NODE=$!
    eventually node_is_idle
}

teardown_file() {
    [ -n "${NAMESPACE:-}" ] || return 0
    (in_cluster scancel --partition=all) && eventually queue_is_empty
    kill ${NODE:+"$NODE"} "$NAMESPACE"
    wait ${NODE:+"$NODE"} "$NAMESPACE"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "two shards, merged, hold every finding of each, once" {
    local out='100%a night'
    run -0 in_cluster "$SCRIPT" 2 "$out" --job-name=split -- relu softmax --target "$TOY" --runs 3000 --seed 1
    [[ $output =~ ^array\ [0-9]+.merge\ [0-9]+$ ]]
    eventually queue_is_empty
    tail "$out"/logs/{shard-1,shard-2,merge}.log
    [ "$(ended split)" = "COMPLETED COMPLETED COMPLETED" ]
    [ "$(findings "$out/shards/1" .op | uniq)" = onnx::Relu ]
    [ "$(findings "$out/shards/2" .op | uniq)" = onnx::Softmax ]
    diff <(findings "$out/merged" .signature) \
        <({ findings "$out/shards/1" .signature && findings "$out/shards/2" .signature; } | sort)
}

@test "a fault that both shards find is one finding, with the sum of their counts" {
    run -0 in_cluster "$SCRIPT" 2 out --job-name=same -- relu --target "$TOY" --runs 3000 --seed 1
    eventually queue_is_empty
    tail out/logs/*
    local overrun='select(.kind == "out-of-bounds") | .count' first second
    first=$(findings out/shards/1 "$overrun") second=$(findings out/shards/2 "$overrun")
    ((first > 0 && second > 0))
    [ "$(findings out/merged "$overrun")" = $((first + second)) ]
}

@test "shards that cannot run fail, and so does the merge" {
    run -0 in_cluster "$SCRIPT" 2 out --job-name=broken -- no_such_operator --target "$TOY"
    eventually queue_is_empty
    [ "$(ended broken)" = "FAILED FAILED FAILED" ]
    grep no_such_operator out/logs/shard-2.log
    grep 'these shards left no campaign: 1 2' out/logs/merge.log
}

@test "bad arguments are refused before anything is submitted" {
    run -2 in_cluster "$SCRIPT" 0 out
    [[ $output == *"must be a positive number"* ]]
    run -2 in_cluster "$SCRIPT" 2 out relu
    [[ $output == *"follow --"* ]]
    RANKLE=./absent run -2 in_cluster "$SCRIPT" 2 out
    [[ $output == *"rankle is not found"* ]]
    [ ! -e out ]
}
