"""Infer the `TableLayout` of a sheet from its cells and the import options.

A rule is a pure function from a `RuleContext` to findings, each with a `FindingKind` and an `EvidenceLevel`. It only
reports what it detects; `decisions` combines the findings and chooses the action.

Each problem lists the rules that suit its tables in its `InferenceRules`, for rows or for columns: in `keyword_rules`
if the rule reads headers or captions, and otherwise in `value_rules`. `row_rules.confirm_edge_captions` is a short
example.
"""
