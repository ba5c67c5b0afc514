"""The options that drive two layout mechanisms of the importer: the row of maxima, and lists of x/y points.

Every problem obeys them on the command line. The preview offers one only if the schema lists it in `import_options`.
"""

from engine.importing.options import ProblemOption

MAXIMA_OPTION = ProblemOption(
    key="maxima", metavar="ROW|none", cli_help="scores: the row of maxima; with --transpose, their column"
)
POINTS_OPTION = ProblemOption(
    key="points",
    metavar="X,Y,VALUE",
    cli_help="the file has one record for each point; north is the largest y",
    form_label="One point a row",
    placeholder="x,y,height",
)
