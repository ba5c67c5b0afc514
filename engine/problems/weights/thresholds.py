"""Thresholds of the inference rules for gradebooks."""

# Reference rows: maxima, pass marks and weights.
ROUND_NUMBER_STEP = 5  # most maxima and pass marks are multiples of this
PASS_MARK_FRACTIONS = (0.4, 0.5, 0.6, 0.75)  # common pass marks, as fractions of the maximum
MAX_BONUS_FRACTION = 0.1  # the fraction of all scores that may exceed their maximum
NEAR_BEST_FRACTION = 0.95  # if a student reaches this fraction of a row's sum, that row may be a student too
MAX_INTEGER_WEIGHT = 6  # integer weights are coefficients or credits
WEIGHT_SUM_TOLERANCE = 0.015  # accepts 3 * 0.33 as 1
REPEATED_SCORE_PROBABILITY = 0.1  # lower bound on the probability of a student's equal score in the next subject
TOP_SCORE_PROBABILITY = 0.3  # the probability that a good student has the top score in one more subject

# Columns.
MAX_FIT_ERROR = 0.7  # in units of the last digit: 0.5 for rounding a copy, plus the error of the fitted factor
SCATTER_STEP_COUNT = 3  # scores that spread over at most this many steps often equal those of a similar test
SAME_HEADER_PROBABILITY = 0.005  # the probability that a real test repeats the header of one it is proportional to
MAX_DISTINCT_GRADES = 12  # the size of a grade scale such as A+ to F
GRADE_SAMPLE_ROW_COUNT = 20_000  # enough to include the rarest grade
MIN_COLUMNS_BEFORE_GRADE = 3  # two scores and their total
# A column that follows the order of the previous one is a grade if its values have at least this many permutations.
MIN_PERMUTATIONS_AFTER_TOTAL = 10  # low, since a grade is expected after a total
MIN_PERMUTATIONS_AFTER_SCORE = 200_000  # high, since good students do well in every test
MIN_ID_VALUE = 1000  # smaller integers are more often scores than IDs
MIN_CODE_TO_SCORE_RATIO = 1000  # any integers this many times larger than the scores are codes
MIN_ID_TO_SCORE_RATIO = 8  # the same ratio for distinct integers of a fixed length
MAX_CLASS_COUNT = 3  # consecutive integers in a column of classes or ages
MIN_DISTINCT_RANKS = 8  # this many distinct scores do not form a sequence from 1 by chance
RANK_UNIFORMITY_TOLERANCE = 0.2  # how far sampled ranks deviate from uniform, as a fraction of the student count
DAYTIME_HOURS = range(6, 24)  # times that all start with one of these hours may be times of day
MAX_AGE_SPREAD_FRACTION = 0.35  # of the highest age; the range of the ages in one class
MIN_RUN_Z_SCORE = 3  # standard errors by which group numbers repeat in adjacent rows more often than by chance
MIN_TIMESTAMP_VALUE = 10**9  # Unix time in 2001
MIN_PERCENTAGE_VALUE = 10  # beside scores that are all above this, a value below 1 may be an unscaled fraction
