"""Read a fit back from the .mat file that holds its `variables()`."""

from matport.files.atomic import PathLike
from matport.files.mat import load_mat
from matport.runtime.errors import MatportError
from matport.workflows.directions import saved as directions
from matport.workflows.directions.result import MBHCFit
from matport.workflows.student import saved as student
from matport.workflows.student.result import SMMFit


def load_fit(path: PathLike) -> SMMFit | MBHCFit:
    """Read a saved fit, from this release or an earlier one.

    Args:
        path: a file that `-o FIT.mat` or `save_mat(path, fit.variables())` wrote.

    Returns:
        The `SMMFit` or `MBHCFit`. It can label and score new rows, but does not hold the data.
    """
    found = load_mat(path)
    if "model_out" not in found and "Clusters_Params" not in found:
        raise MatportError(
            f"{path} is not a saved fit: it has neither model_out nor Clusters_Params"
        )
    try:
        fit = student.restore(found) if "model_out" in found else directions.restore(found)
        fit.columns = list(map(str, found.get("columns", []))) or None
        fit.notes = list(map(str, found.get("notes", [])))
    except (ValueError, AttributeError, LookupError, TypeError) as error:
        raise MatportError(f"{path} is not a complete saved fit: {error}") from None
    return fit
