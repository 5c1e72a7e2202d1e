package storage

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// activityLife covers the longest chart.
const activityLife = 25 * time.Hour

// Tally names the count of one kind of event in one minute.
type Tally struct {
	Minute int64 // Its start, in Unix milliseconds.
	Event  string
}

// AddActivity adds to the counts.
func (tx *Tx) AddActivity(counts map[Tally]int) error {
	inOrder := func(a, b Tally) int { return cmp.Or(cmp.Compare(a.Minute, b.Minute), cmp.Compare(a.Event, b.Event)) }
	for _, tally := range slices.SortedFunc(maps.Keys(counts), inOrder) { // Or two replicas could deadlock.
		err := tx.exec(`INSERT INTO activity (minute, event, total) VALUES ($1, $2, $3)
			ON CONFLICT (minute, event) DO UPDATE SET total = activity.total + excluded.total`,
			tally.Minute, tally.Event, counts[tally])
		if err != nil {
			return err
		}
	}
	return nil
}

// Activity returns the counts of the minutes from one time up to another.
func (r Reader) Activity(from, to time.Time) (map[Tally]int, error) {
	counts := map[Tally]int{}
	_, err := collect(r, func(row scanner) (tally Tally, err error) {
		var count int
		err = row.Scan(&tally.Minute, &tally.Event, &count)
		counts[tally] = count
		return tally, err
	}, `SELECT minute, event, total FROM activity WHERE minute >= $1 AND minute < $2`, from.UnixMilli(), to.UnixMilli())
	return counts, err
}
