#!/usr/bin/env bash
# Run a command beside a one-node Slurm from Debian's packages.
# The cluster has its own network, mounts and process ids: it listens on a private loopback,
# leaves a Slurm of the host's alone, and ends with the command, however that ends.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ $$ != 1 ]]; then
    for program in slurmctld slurmd sbatch munged ip; do
        command -v $program >/dev/null || {
            echo "$program is missing: apt-get install slurm-wlm munge iproute2" >&2
            exit 1
        }
    done
    [[ $EUID == 0 ]] || {
        echo "starting Slurm needs root: sudo make test-slurm" >&2
        exit 1
    }
    exec unshare --net --mount --pid --mount-proc --fork --kill-child "$0" "$@"
fi

trap 'exit 130' INT TERM # Process 1 ignores signals that it does not trap.
ip link set lo up
ip address add 127.0.0.2/8 dev lo # With 127.0.0.1 alone, getaddrinfo finds no IPv4 here.
mount -t tmpfs -o mode=755 none /run
mount -t tmpfs -o mode=755 none /etc/slurm
mkdir /run/munge /run/slurm

host=$(hostname -s)
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool
SlurmctldLogFile=/run/slurm/slurmctld.log
SlurmdLogFile=/run/slurm/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=2
SlurmdParameters=config_overrides
MinJobAge=43200
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=32000
PartitionName=main Nodes=ALL Default=YES
PartitionName=other Nodes=ALL
CONF

mungekey --create --keyfile /run/munge/key
munged --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd
for _ in {1..30}; do
    if [[ $(sinfo --noheader --format %T) == idle ]]; then
        "$@"
        exit
    fi
    sleep 1
done
tail /run/slurm/*.log >&2
echo "Slurm did not start" >&2
exit 1
