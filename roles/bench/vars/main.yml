---
__bench_server_extras: [iperf3]
__bench_client_extras: [fio, iperf3]
__bench_rdma_tools: [ibverbs-providers, perftest]
