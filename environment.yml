# conda env create -f environment.yml && conda activate stratalyst && stratalyst run demo
name: stratalyst
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - charset-normalizer
  - click>=8.2
  - filelock
  - ipykernel>=7.4
  - ipywidgets
  - jinja2
  - joblib>=1.4
  - jupyterlab
  - lifelines>=0.30.3
  - matplotlib-base>=3.10
  - networkx>=3.3
  - numba>=0.61
  - numpy>=2.2
  - pandas>=2.2
  - papermill>=2.6
  - pillow>=9.1
  - pooch
  - pydantic>=2.8
  - python-calamine
  - pytorch-cpu>=2.4,<=2.13.0
  - pyyaml
  - rdata
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13
  - threadpoolctl
  - tqdm
  - xlsxwriter
  - pip
  - pip:
      - --editable .
