# conda env create -f environment.yml && conda activate stratalyst && stratalyst run demo
name: stratalyst
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - pip
  - pip:
      - --editable .
