---
__roce_packages: [iproute2, kmod]
__roce_templates: {script: lossless.sh.j2, unit: lossless.service.j2}
