"""The numeric thresholds of layout inference."""

# Sample sizes for large tables.
EDGE_COLUMN_COUNT = 40  # columns examined at each end of a very wide table, in addition to those with keywords
MAX_EXAMINED_HEADERS = 2000  # in a wider table, only the edge headers are read
EDGE_ROW_COUNT = 200  # rows at the top and at the bottom that may be titles, footers or summaries
SAMPLE_ROW_COUNT = 60  # enough to classify a column and to distinguish any formula from coincidence
LEADING_ROW_COUNT = 15  # contiguous in a sample, even below a few non-data rows, so row numbering is detectable
MAX_KEYWORD_COLUMNS = 120  # interior columns that are examined because their headers have keywords
MAX_NAME_LENGTH = 80  # characters; enough to determine the shape of any name

# Value comparison.
INNER_QUANTILES = (0.02, 0.98)  # define the range of the scores without outliers
RANGE_MARGIN_FRACTION = 0.25  # of that range, added on each side because another test may be easier or harder
MIN_IN_RANGE_FRACTION = 0.6  # of a column's values must be in that range for it to resemble scores
MAX_DECIMAL_PLACES = 6  # further digits are floating-point noise from formulas
FLOAT_TOLERANCE = 1e-9  # smaller differences are floating-point error
MAX_ROUNDING_ERROR = 0.51  # in units of the last digit
MAX_TRUNCATION_ERROR = 0.999  # in units of the last digit

# Shape rules: long format, digit grids and transposition.
MIN_GRID_SIZE = 4  # cells; fewer match any pattern
SMALL_RECORD_COUNT = 8  # this few records may form a grid by coincidence
MIN_RECORD_FIELDS = 3  # two keys and a value
MAX_EXAMINED_RECORDS = 3000  # covers several votes of the largest parliament
MAX_KEY_DISTINCT_FRACTION = 0.75  # distinct entries per record in a key field
HIGH_GRID_DENSITY = 0.9  # required if one key field could be data
LOW_GRID_DENSITY = 0.3  # required if neither key field could be data
MAX_VALUE_FIELDS = 12  # with more value columns, the sheet is already a table
MAX_UNEXPLAINED_FIELDS = 3  # the same limit for non-key columns if no header names the value
MAX_VALUE_CATEGORIES = 6  # yes, no and the kinds of abstention or absence
MAX_NUMBER_DIGITS = 6  # a height rarely has more
MIN_NAME_HEADERS = 3  # two headers of two words each are also common above scores
HIGH_NAME_FRACTION = 0.8  # of the labels on an axis; enough to classify the whole axis
LOW_NAME_FRACTION = 0.35  # of the labels on an axis; enough to rule out coincidence

# Suggestions.
MAX_UNNAMED_LIST_LENGTH = 1000  # a longer single row or column selected from a wider sheet is a list of records
MAX_SINGLE_INDEX_ACTIONS = 3  # actions that differ only in the excluded row or column, or in the value column

# For each evidence level, the maximum probability that real data shows the pattern.
CONCLUSIVE_PROBABILITY = 1e-5
STRONG_PATTERN_PROBABILITY = 0.005
WEAK_PATTERN_PROBABILITY = 0.1

# Region splitting, table structure and row rules.
MAX_REGION_SEARCH_ROWS = 2000  # search limit for further tables; sheets with several are made manually
MAX_REGION_SEARCH_COLUMNS = 200  # the same limit for columns
MAJORITY_FRACTION = 0.5  # of the cells in a row or column; enough to confirm a caption keyword
SUPERMAJORITY_FRACTION = 0.7  # of the cells in a row or column; enough without a caption keyword
SMALL_ROW_COUNT = 4  # up to this many scores or votes match any pattern by coincidence
MAX_EDGE_OUTLIERS = 6  # summary or maxima rows whose captions have no known keyword
EDGE_FRACTION_DIVISOR = 3  # only the outer thirds may be outliers, so data rows remain for comparison
MAX_COMPARED_ROWS = 30  # enough to determine the format of the names
MAX_EXAMINED_CAPTIONS = 10_000  # in a longer table, the interior captions are prefiltered by keyword
SUM_COLUMNS = 8  # columns in which a long table is searched for sums without a known caption
SUM_FACTOR = 3  # such a sum exceeds this multiple of its column's SUM_QUANTILE
SUM_QUANTILE = 0.75
SUM_TOLERANCE = 0.01  # relative; a stricter comparison follows
SMALL_TABLE_CELLS = 20_000  # below this size, edge rows are tested as statistics regardless of their features
MAX_FREQUENCY_SAMPLE_ROWS = 2000  # enough to estimate the frequency of a score
OUTLIER_FEATURE_PROBABILITY = 0.05  # that a data row has an atypical name shape, or that it has a missing score
TIE_PROBABILITY = 0.06  # that a data row ties with the row that is the minimum or maximum in every column
LARGE_VALUE_FACTOR = 3  # times the column count; larger values imply that 1, 2, 3 above them are headers
MAX_COMPARED_COLUMNS = 300  # a wider row is represented by this many evenly spaced cells
MAX_HEADER_ROWS = 3  # such as a section, a topic and a task
MAX_PREAMBLE_ROWS = 2  # rows such as `Year, 2024` that a blank row separates from the header row
MAX_TEXTS_PER_VALUE = 4  # a column with at most this many text cells per value may be intended as data
YEAR_RANGE = range(1900, 2101)  # numbers that may be column headers

# Computed columns.
MAX_SKIPPED_COLUMNS = 3  # between a total and its operands
MAX_OPERAND_COLUMNS = 100  # on each side of a subtotal; a total at the edge of the table may have more
MAX_FITTED_COLUMNS = 60  # operands in a least-squares fit
MAX_WEIGHTED_COLUMNS = 6  # operands in the search for round weights; with more, some weights would always fit
WEIGHT_DENOMINATOR = 20  # teachers assign weights in twentieths or tenths
MAX_COEFFICIENT = 4  # alternatively, they count a subject up to this many times
MIN_DISTINCT_RESULTS = 3  # distinct values, or deviation in last-digit units; with less, almost any weights fit
MIN_OPERAND_EFFECT = 0.25  # in units of the last digit; a smaller effect on a total is lost in rounding
MIN_HIT_FRACTION = 0.75  # of the rows must match a sum or mean, since teachers adjust a few
MAX_HIT_PROBABILITY = 0.7  # even on the coarsest scale, a real score sometimes differs from a formula's result
SUM_HIT_PROBABILITY = 0.15  # a real score rarely equals a sum that exceeds all of its operands
COINCIDENCE_PROBABILITY = 0.02  # that a final exam equals the mean of the other scores in a small class
CLOSE_FIT_RESIDUAL = 0.05  # of a total's standard deviation; the residual caused by a grading curve
LOOSE_FIT_RESIDUAL = 0.35  # of a total's standard deviation; the residual caused by a dropped score

# ID and name columns.
MIN_ID_VALUE = 100  # smaller numbers are more often scores than IDs
MIN_DISTINCT_FRACTION = 0.75  # of names or IDs must be distinct; a few people share a name or appear twice
