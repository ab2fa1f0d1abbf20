# The first digit of a Dewey number to its subject. Longer keys may be added for finer ones.
"0": Computing, information and general works
"1": Philosophy and psychology
"2": Religion
"3": Social sciences
"4": Language
"5": Science
"6": Technology
"7": Arts and recreation
"8": Literature
"9": History and geography
