package demo

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A commit one too high or too low would drop or repeat an order where the
// history meets the live consumers.
func TestOnlyTheLostOrderIsPassedWithoutAnOutputAndNoneIsRepeated(t *testing.T) {
	var dropped, repeated []string
	records, commits := everything(t), snapshot.commits
	for _, s := range Stages() {
		written := map[string]int{}
		for _, r := range records {
			if r.Value != nil && (slices.Contains(s.Out, r.Topic) || slices.Contains(s.DeadLetter, r.Topic)) {
				if written[string(r.Key)]++; written[string(r.Key)] > 1 {
					repeated = append(repeated, string(r.Key))
				}
			}
		}
		for _, r := range records {
			if commit, ok := commits[s.Group].Lookup(r.Topic, r.Partition); ok && r.Offset < commit.At && written[string(r.Key)] == 0 {
				dropped = append(dropped, string(r.Key))
			}
		}
	}
	assert.Equal(t, []string{"order-88412"}, dropped)
	assert.Empty(t, repeated)
}
