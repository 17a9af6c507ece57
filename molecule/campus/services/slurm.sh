# A cluster of one node, which listens on loopback.
set -eu
cat >/etc/slurm/slurm.conf <<'END'
ClusterName=campus
SlurmctldHost=desk-2(127.0.0.1)
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MessageTimeout=60
ReturnToService=2
HealthCheckProgram=/usr/local/sbin/mountwright-health-check
HealthCheckInterval=15
NodeName=desk-2 NodeAddr=127.0.0.1
PartitionName=all Nodes=ALL Default=YES
END
systemctl restart munge slurmctld slurmd
