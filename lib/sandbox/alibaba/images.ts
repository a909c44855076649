export const IMAGES = [
  { id: "centos_7_9_x64_20G_alibase_20240628.vhd", name: "CentOS 7.9 64 bit", owner: "system", size: 20 },
  { id: "aliyun_3_x64_20G_alibase_20250117.vhd", name: "Alibaba Cloud Linux 3", owner: "system", size: 20 },
  { id: "ubuntu_22_04_x64_20G_alibase_20250113.vhd", name: "Ubuntu 22.04 64 bit", owner: "system", size: 20 },
  {
    id: "aliyun_3_x64_100G_with_gpu_driver_and_cuda_alibase_20250117.vhd",
    name: "Alibaba Cloud Linux 3 with GPU driver",
    owner: "system",
    size: 100,
  },
  { id: "m-sandbox0lab0image", name: "lab-cuda-12", owner: "self", size: 100 },
  { id: "m-sandbox0shared0image", name: "shared-genomics", owner: "others", size: 40 },
  { id: "m-sandbox0market0image", name: "vendor-cfd-suite", owner: "marketplace", size: 40 },
];

export const KEY_PAIRS = ["lab-key", "ci-key"];

/** The schedulers that E-HPC installs on each operating system. */
export const EHPC_SYSTEMS: Record<string, string[]> = {
  "CentOS_7.6_64": ["slurm", "pbs", "opengridscheduler", "deadline"],
  "CentOS_7.9_64": ["slurm", "pbs", "opengridscheduler"],
  "Ubuntu_20.04_64": ["slurm"],
};

export const EHPC_APPLICATIONS = [
  { Name: "openmpi", Version: "3.0.0", Tag: "OpenMPI_3.0.0" },
  { Name: "gromacs", Version: "2016.3", Tag: "GROMACS_2016.3" },
  { Name: "lammps", Version: "31Mar17", Tag: "LAMMPS_31Mar17" },
  { Name: "openfoam", Version: "5.0", Tag: "OpenFOAM_5.0" },
  { Name: "singularity", Version: "3.8.3", Tag: "Singularity_3.8.3" },
];

/** The packages that E-HPC v2 installs, with their versions. */
export const EHPC_PACKAGES: Record<string, string[]> = {
  mpich: ["4.0.3"],
  openmpi: ["4.1.5"],
  gromacs: ["2023.1", "2024.1"],
  lammps: ["23Jun2022"],
};
