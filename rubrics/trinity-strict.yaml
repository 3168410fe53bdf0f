# Model-written.
format_version: 1
id: trinity-strict
version: 1.0.0
title: Trinity grid, strict
description: >-
  Nine cells: the work's mission, its sources and its criteria of success, each judged for coverage, for standing alone
  and for importance. Judge each cell by itself, in proportion to the work's size, and give one sentence of rationale.
  Scores may fall between the anchors: 0.85 or more means that the cell needs no more work before release.
inherits: [trinity-scaled]
aggregation: geometric
