"""Tell whether a folder of MATLAB code still computes what the originals do, and if not, where.

sources.py finds the user's files, and workspace.py copies them to a work folder. There MATLAB makes
the calls of the suite and of wide.py, and outcomes.py compares their outputs with the ports'. A few
of the calls that differ are made again on an instrumented copy, and locate.py finds the statement
that is to blame. run.py leads through these steps, and report.py words the result.
"""

from matport.regression.audit.report import AuditReport, FunctionReport
from matport.regression.audit.run import audit, prepare_audit

__all__ = ["AuditReport", "FunctionReport", "audit", "prepare_audit"]
