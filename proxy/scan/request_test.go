package scan

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/shared/record"
	"kafseek/shared/wire"
)

func (r rig) failure(t *testing.T, in wire.Search) *wire.Error {
	search, err := r.prepare(in)
	if err == nil {
		_, err = search.Fill(context.Background(), Page{Take: func(*record.Hit) bool { return true }})
	}
	require.Error(t, err, "%+v", in)
	return wire.AsError(err)
}

func TestBadRequestsSayWhatToMend(t *testing.T) {
	r := newRig(t, bulky(1))
	for _, c := range []struct {
		in   wire.Search
		code wire.Code
		says string
	}{
		{wire.Search{Topics: []string{" , "}}, wire.BadRequest, "at least one topic"},
		{wire.Search{Topics: []string{"a/b"}}, wire.BadRequest, "not a topic name"},
		{wire.Search{Topics: []string{"parcel[s"}}, wire.BadRequest, "not a topic name"},
		{wire.Search{Topics: []string{"Parcels"}}, wire.NoSuchTopic, `did you mean "parcels"`},
		{wire.Search{Topics: []string{"parcels,letters"}}, wire.NoSuchTopic, `no such topic: "letters"`},
		{wire.Search{Topics: []string{"PARC*"}}, wire.NoSuchTopic, `did you mean "parcels"`},
		{wire.Search{Partitions: []int32{1}}, wire.BadRequest, "partitions 0 to 0"},
		{wire.Search{Partitions: []int32{-1}}, wire.BadRequest, "count from 0"},
		{wire.Search{Order: "up"}, wire.BadRequest, "newest or oldest"},
		{wire.Search{Late: "soon"}, wire.BadRequest, `"all"`},
		{wire.Search{Since: " ", Until: "3h"}, wire.BadRequest, "with no start given"},
		{wire.Search{Caps: wire.Caps{Limit: -1}}, wire.BadRequest, "negative"},
		{wire.Search{Query: `a "b`}, wire.BadQuery, "close it"},
		{wire.Search{Query: strings.Repeat("a", 1<<20)}, wire.BadQuery, ""},
		{wire.Search{Cursor: "c1.AAAA"}, wire.BadCursor, "damaged"},
	} {
		err := r.failure(t, c.in)
		assert.Equal(t, c.code, err.Code, err.Message)
		assert.Contains(t, err.Message, c.says)
	}
}

func TestTopicsAreReadAsTypedAndEachOnlyOnce(t *testing.T) {
	got := newRig(t, bulky(1)).search(t, wire.Search{Topics: []string{" parcels, par* \r\n", "'p?rcels',"}, Order: " Oldest"})
	assert.Equal(t, []string{"0@0"}, got.places())
}

func TestGlobsLeaveOutKafkasOwnTopicsUnlessAsked(t *testing.T) {
	assert.False(t, covers("*", "__consumer_offsets"))
	assert.True(t, covers("__*", "__consumer_offsets"))
	assert.True(t, covers("*", "_schemas"))
}
