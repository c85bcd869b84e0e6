"""Parameters, run folders, the papermill runner and the command line."""
