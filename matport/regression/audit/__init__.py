"""Tell whether a folder of MATLAB code still computes what the originals do, and if not, where.

run.py leads through these steps:

1. sources.py finds the user's files, and workspace.py copies them to a work folder, with
   their plots and pauses taken out by unattended.py.
2. MATLAB makes the calls that calls.py lists, and outcomes.py compares their outputs with the
   ports'. From those, summary.py gives each file its verdict.
3. A few of the calls that differ are made again on an instrumented copy. story.py lays such a run
   beside the port's, and locate.py finds the statement that is to blame.
4. findings.py puts that statement in the report, and report.py words it.

The same few words are used throughout:

- A *copy* is the user's version of an original. In the work folder, it is a *subject*.
- A *site* is one of its statements, and a site's *counterpart* is the original's statement for it.
- A *note* is what an instrumented copy writes as it reaches a statement. The note of an assignment
  has a *record* of the values. A *time* is a position among the notes, and -1 is before the first.
- A *step* is what the port did in one statement, or the position of that among its steps.
- An assignment is *paired* if it has a counterpart, and so was compared with the port's steps.
"""

from matport.regression.audit.report import AuditReport, FunctionReport
from matport.regression.audit.run import audit, prepare_audit

__all__ = ["AuditReport", "FunctionReport", "audit", "prepare_audit"]
