"""Take out of a copy the statements that need a screen, or a person at the keyboard.

They compute none of its outputs. Left in, they would stop an Octave without graphics, open a window
for each of hundreds of calls, or wait for ever.
"""

from collections.abc import Container

from matport.tracing import mblocks, mfile
from matport.tracing.instrument import rewritten
from matport.tracing.mfile import Statement

MAKES_HANDLE = {
    *("figure", "subplot", "axes", "gca", "gcf", "tiledlayout", "nexttile", "waitbar", "msgbox"),
    *("plot", "plot3", "semilogx", "semilogy", "loglog", "plotyy", "fplot", "ezplot", "line"),
    *("scatter", "scatter3", "gscatter", "stem", "stairs", "errorbar", "area", "fill", "patch"),
    *("bar", "barh", "pie", "histogram", "heatmap", "quiver", "quiver3", "polarplot", "rectangle"),
    *("surf", "mesh", "pcolor", "image", "imagesc", "imshow", "animatedline", "xline", "yline"),
    *("title", "sgtitle", "xlabel", "ylabel", "zlabel", "legend", "colorbar", "text", "annotation"),
    "dendrogram",
}
"""Each of these returns a handle to something on the screen. The copy gets [] or NaN instead."""
FOR_THE_SCREEN = {
    *MAKES_HANDLE,
    *("hold", "grid", "box", "axis", "xlim", "ylim", "zlim", "caxis", "clim", "view", "colormap"),
    *("xticks", "yticks", "xticklabels", "yticklabels", "shading", "rotate3d", "addpoints", "set"),
    *("hist", "boxplot", "contour", "contourf", "sphere", "spy", "silhouette", "linkaxes"),
    *("drawnow", "shg", "clf", "cla", "close", "delete", "print", "saveas", "savefig"),
    *("exportgraphics", "pause", "keyboard", "input", "waitforbuttonpress", "uiwait"),
}
"""A call of these is left out if its result is not used."""


def unattended(source: str, own_files: Container[str]) -> str:
    """The same program on the same lines, without what only draws or waits.

    A name keeps its meaning if it is one of the user's variables, functions or `own_files`.
    """
    statements = list(mfile.statements(source))
    if statements and statements[0].word == "classdef":  # a bare name there declares a property
        return source
    defined = {name for statement in statements for name in mblocks.defined_by(statement)}
    redefined = {name for name in FOR_THE_SCREEN if name in defined or f"{name}.m" in own_files}
    drawing = [s for s in statements if _drawn_with(s) in FOR_THE_SCREEN - redefined]
    return rewritten(source, drawing, _without_call)


def _drawn_with(statement: Statement) -> str | None:
    """The function that a statement only calls, or takes only a handle from."""
    if not statement.targets:
        return statement.word
    if statement.equals is None or statement.tokens[0] == "[":
        return None
    outside = [token for _, token in mfile.outermost(statement.tokens[statement.equals + 1 :])]
    is_one_call = len(outside) == 1 or outside[1:] == ["(", ")"]
    return outside[0] if is_one_call and outside[0] in MAKES_HANDLE else None


def _without_call(statement: Statement, code: str) -> str:
    line_breaks = "\n" * code.count("\n")
    if not statement.targets:
        return line_breaks
    target = statement.targets[0]
    blank = "NaN" if target.endswith(")") else "[]"  # `h(k) = []` would delete an entry
    return f"{target} = {blank};{line_breaks}"
