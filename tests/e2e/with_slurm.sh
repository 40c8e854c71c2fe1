#!/usr/bin/env bash
# Starts a Slurm of one node, runs the command, and waits for the queue to empty. Run it as root in
# its own network, host name and process namespaces, whose end also ends the daemons.
set -euo pipefail

state=$PWD/slurm
mkdir -p "$state/spool"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # name lookup fails without a second address

export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
NodeName=localhost CPUs=4 State=IDLE
PartitionName=all Nodes=localhost Default=YES State=UP
CONF

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --log-file "$state/munge.log" --seed-file "$state/munge.seed"
slurmctld -D >&2 &
slurmd -D >&2 &

until [[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]]; do sleep 0.2; done
"$@"
while [[ -n $(squeue --noheader) ]]; do sleep 0.2; done
