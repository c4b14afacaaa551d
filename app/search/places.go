package search

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"kafseek/shared/amount"
)

// mostNamedPartitions is as many as one search reads.
const mostNamedPartitions = 10_000

func (p *plan) readOffsets() *mistake {
	r := &p.request
	if m := cmp.Or(readOffset("offset", p.form.offset, &r.Offset), readOffset("untilOffset", p.form.untilOffset, &r.UntilOffset)); m != nil {
		return m
	}
	if r.Offset != nil && r.UntilOffset != nil && *r.UntilOffset <= *r.Offset {
		return &mistake{field: "untilOffset", message: optionLabels["untilOffset"] + ": it must be above the first offset, since it is not read itself"}
	}
	return nil
}

func readOffset(name, text string, into **int64) *mistake {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	n, err := amount.ParseCount(text)
	if err != nil || n < 0 {
		return &mistake{field: name, message: fmt.Sprintf("%s: write a whole number from 0 up, not %.40q", optionLabels[name], text)}
	}
	*into = &n
	return nil
}

var partitionSpacing = strings.NewReplacer(" - ", "-", "–", "-", ",", " ")

// readPartitions reads a list such as "0, 3, 8-11".
func (p *plan) readPartitions() *mistake {
	for item := range strings.FieldsSeq(partitionSpacing.Replace(p.form.partitions)) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.ParseInt(from, 10, 64)
		last, badLast := strconv.ParseInt(to, 10, 64)
		switch {
		case badFirst != nil || badLast != nil || last < first || last > math.MaxInt32:
			return &mistake{field: "partitions", message: fmt.Sprintf("%s: write numbers and ranges such as 0, 3, 8-11, not %.40q", optionLabels["partitions"], item)}
		case int64(len(p.request.Partitions))+last-first >= mostNamedPartitions:
			return &mistake{field: "partitions", message: optionLabels["partitions"] + ": one search reads at most " + amount.Count(mostNamedPartitions)}
		}
		for n := first; n <= last; n++ {
			p.request.Partitions = append(p.request.Partitions, int32(n))
		}
	}
	return nil
}
