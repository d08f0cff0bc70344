# conda env create -f environment.yml
# The packages are those of pyproject.toml and binder/environment.yml; a test keeps them in step.
name: elm-tutor
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - anywidget>=0.9.18
  - babel>=2.14
  - chardet>=7.4
  - ipywidgets>=8.1.5
  - joblib>=1.4.2
  - jupyterlab>=4.4
  - matplotlib-base>=3.10.7
  - numpy>=2.2
  - openpyxl>=3.1.5
  - pandas>=2.2.3
  - pillow>=11.1
  - psutil>=6.1
  - scikit-learn>=1.6.1
  - scipy>=1.15
  - threadpoolctl>=3.5
  - tqdm>=4.67
  - pip
  - pip:
      - python-calamine>=0.12
      - -e .
