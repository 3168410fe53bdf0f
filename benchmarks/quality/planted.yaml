# Model-written. Each edit replaces the characters in `columns` (from 0, end excluded) of one line (from 1).
- file: pep-0405.rst
  split: tuning
  edits:
    - {line: 18, columns: [56, 66], put: "always", against: [[120, 126]]}
    - {line: 81, columns: [14, 19], put: "below", against: [[148, 153], [186, 194]]}
    - {line: 308, columns: [28, 62], put: "prefix`` rather than ``base_prefix", against: [[103, 105], [478, 482]]}
    - {line: 332, columns: [51, 57], put: "reuse", against: [[159, 162]]}
    - {line: 388, columns: [8, 15], put: "POSIX", against: [[186, 203], [222, 226]]}
    - {line: 512, columns: [57, 63], put: "pysetup3", against: [[143, 155]]}
- file: pep-0680.rst
  split: tuning
  edits:
    - {line: 60, columns: [62, 65], put: "1800", against: [[136, 137]]}
    - {line: 109, columns: [10, 15], put: "TomlD", against: [[466, 467]]}
    - {line: 165, columns: [24, 27], put: "will not", against: [[274, 276]]}
    - {line: 325, columns: [64, 67], put: "3.9", against: [[477, 478]]}
    - {line: 377, columns: [41, 44], put: "still", against: [[223, 224]]}
    - {line: 444, columns: [33, 37], put: "bytes]", against: [[293, 294]]}
- file: pep-0649.rst
  split: held-out
  edits:
    - {line: 266, columns: [25, 43], put: "but not local or", against: [[663, 664], [1297, 1298]]}
    - {line: 758, columns: [19, 24], put: "FORWARDREF", against: [[93, 95]]}
    - {line: 794, columns: [37, 47], put: "Mark Shannon", against: [[1445, 1448]]}
    - {line: 1029, columns: [21, 22], put: "2", against: [[636, 638], [959, 961]]}
    - {line: 1189, columns: [36, 39], put: "cannot", against: [[666, 668]]}
    - {line: 1373, columns: [10, 16], put: "VALUE", against: [[456, 456]]}
- file: pep-0654.rst
  split: held-out
  edits:
    - {line: 136, columns: [12, 27], put: "a non-breaking", against: [[1112, 1114]]}
    - {line: 156, columns: [25, 35], put: "errors", against: [[469, 470], [583, 584]]}
    - {line: 632, columns: [15, 24], put: "ExceptionGroup", against: [[1046, 1060]]}
    - {line: 902, columns: [23, 24], put: " eg", against: [[671, 675]]}
    - {line: 1141, columns: [17, 22], put: "subgroup", against: [[563, 565], [614, 615]]}
    - {line: 1405, columns: [7, 11], put: "return", against: [[1079, 1080]]}
- file: pep-0695.rst
  split: held-out
  edits:
    - {line: 506, columns: [32, 40], put: "Generic", against: [[196, 204]]}
    - {line: 609, columns: [27, 38], put: "parameters", against: [[380, 381], [984, 984], [1037, 1037]]}
    - {line: 824, columns: [27, 32], put: "List", against: [[272, 275]]}
    - {line: 914, columns: [39, 45], put: "can", against: [[467, 468], [482, 482]]}
    - {line: 1112, columns: [22, 25], put: "Java", against: [[1189, 1191], [1244, 1244], [1257, 1258]]}
    - {line: 1609, columns: [15, 17], put: "<>", against: [[1552, 1552]]}
- file: pep-0703.rst
  split: held-out
  edits:
    - {line: 345, columns: [45, 50], put: "not", against: [[1313, 1316]]}
    - {line: 431, columns: [56, 66], put: "dynamically", against: [[651, 655]]}
    - {line: 613, columns: [49, 53], put: "least", against: [[456, 459]]}
    - {line: 974, columns: [11, 20], put: "GetItemRef", against: [[1070, 1070], [1714, 1716]]}
    - {line: 1512, columns: [9, 13], put: "twice", against: [[1287, 1289], [1756, 1758]]}
    - {line: 1673, columns: [38, 42], put: "2013", against: [[1896, 1898]]}
- file: pep-0751.rst
  split: held-out
  edits:
    - {line: 302, columns: [17, 19], put: "yes", against: [[1330, 1331]]}
    - {line: 553, columns: [2, 8], put: "MUST", against: [[1185, 1191]]}
    - {line: 864, columns: [18, 21], put: "1.1", against: [[177, 182]]}
    - {line: 919, columns: [61, 69], put: "dependency-", against: [[254, 260]]}
    - {line: 947, columns: [61, 70], put: "requested-revision", against: [[413, 416]]}
    - {line: 1005, columns: [61, 69], put: "mandatory", against: [[532, 536]]}
- file: pep-0825.rst
  split: held-out
  edits:
    - {line: 133, columns: [40, 46], put: "never", against: [[178, 180], [1013, 1014]]}
    - {line: 262, columns: [49, 59], put: "increasing", against: [[303, 307]]}
    - {line: 632, columns: [30, 31], put: ">", against: [[510, 512]]}
    - {line: 899, columns: [51, 63], put: "variants.json", against: [[195, 196]]}
    - {line: 1051, columns: [61, 71], put: "features", against: [[658, 663]]}
    - {line: 1492, columns: [62, 71], put: "consumer", against: [[430, 431]]}
- file: pep-0827.rst
  split: held-out
  edits:
    - {line: 28, columns: [2, 19], put: "with only minor", against: [[485, 486]]}
    - {line: 609, columns: [59, 63], put: "Attrs", against: [[925, 929]]}
    - {line: 1034, columns: [59, 60], put: "1", against: [[650, 655], [959, 960]]}
    - {line: 1140, columns: [17, 25], put: "ReadOnly", against: [[749, 752], [757, 759]]}
    - {line: 1382, columns: [23, 29], put: "Param", against: [[835, 838]]}
    - {line: 1869, columns: [48, 54], put: "lists", against: [[680, 681]]}
