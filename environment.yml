# fairdice with its pybullet check, on any platform. In this folder: conda env create -f environment.yml
name: fairdice
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pybullet>=3.25
  # Named here so that conda picks a numpy that suits both it and pybullet.
  - numba>=0.61
  - pip
  - pip:
      - .[studio]
