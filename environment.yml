# conda env create -f environment.yml && conda activate stratalyst && stratalyst run demo
name: stratalyst
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - beautifulsoup4>=4.13
  - click>=8.2
  - filelock>=3.12
  - ipykernel>=7.4
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - lifelines>=0.30.3
  - matplotlib-base>=3.10
  - networkx>=3.3
  - numba>=0.61
  - numpy>=2.2
  - pandas>=2.2
  - papermill>=2.6
  - pillow>=9.1
  - pooch>=1.8
  - pyarrow>=17
  - pydantic>=2.8
  - python-calamine>=0.12
  - pytorch-cpu>=2.4,<=2.13.0
  - pyyaml>=6
  - rdata>=0.11
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - xlsxwriter>=3.1
  - pip
  - pip:
      - --editable .
