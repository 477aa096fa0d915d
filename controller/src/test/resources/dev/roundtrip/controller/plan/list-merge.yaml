# A row without a merged list is in doubt.
both append: {base: [a], theirs: [a, t], git: [a, g], merged: [a, g, t]}
they prepend: {base: [a], theirs: [t, a], git: [a, g], merged: [t, a, g]}
an insertion follows its neighbour: {base: [a, b], theirs: [a, t, b], git: [g, a, b], merged: [g, a, t, b]}
a replacement keeps its place: {base: [a, b], theirs: [a, t], git: [a, b, g], merged: [a, t, g]}
each removes another: {base: [a, b, c], theirs: [b, c], git: [a, b], merged: [b]}
both add the same: {base: [a], theirs: [a, t], git: [a, t, g], merged: [a, t, g]}
an empty base: {base: [], theirs: [t], git: [g], merged: [g, t]}
both change one item: {base: [a], theirs: [t], git: [g]}
they reorder: {base: [a, b], theirs: [b, a], git: [a, b, g]}
an item repeats: {base: [-v, a], theirs: [-v, a, -v, t], git: [-v, g]}
the neighbour has gone: {base: [a, b], theirs: [a, t, b], git: [b]}
no lists: {base: 1, theirs: 2, git: 3}
