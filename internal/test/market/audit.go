package market

import (
	"errors"
	"fmt"
)

// Audit returns an error unless the purses of all the accounts that have played, by account,
// hold just the gold and the items that those accounts started with.
func Audit(purses map[string]Purse) (err error) {
	var gold int64
	copies := map[string]int{}
	for _, p := range purses {
		gold += p.Gold
		for _, item := range p.Items {
			copies[item.Name]++
		}
	}
	if want := FirstGold * int64(len(purses)); gold != want {
		err = fmt.Errorf("%d accounts have %d gold, not %d", len(purses), gold, want)
	}
	for account := range purses {
		if copies[account] != 1 {
			err = errors.Join(err, fmt.Errorf("the item %q is in %d places", account, copies[account]))
		}
	}
	return err
}
