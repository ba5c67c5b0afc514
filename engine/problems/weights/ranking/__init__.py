"""The ranking question: ranks students under given weights, and analyzes the sensitivity to those weights."""
