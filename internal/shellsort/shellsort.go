// Package shellsort sorts in code that browsers download, where each type that the library sorts adds 3 to 5 KB.
package shellsort

import "cmp"

// Sort puts a few hundred items at most in ascending order.
func Sort[E cmp.Ordered](items []E) {
	for gap := len(items); gap > 1; {
		gap = gap/3 + 1
		for i := gap; i < len(items); i++ {
			for j := i; j >= gap && items[j-gap] > items[j]; j -= gap {
				items[j-gap], items[j] = items[j], items[j-gap]
			}
		}
	}
}
