package demo

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestLiveStagesAreGroupMembersWithClientIDs(t *testing.T) {
	for group, clientID := range map[string]string{"validator": "validator-1", "payments": "payments-1", "warehouse": "warehouse-1"} {
		described := lagOf(t, admin(t), group)
		assert.Equal(t, "Stable", described.State, group)
		require.Len(t, described.Members, 1, group)
		assert.Equal(t, clientID, described.Members[0].ClientID)
	}
}

func TestWarehouseKeepsFetchingThePoisonRecordWhileItsOtherPartitionsMove(t *testing.T) {
	poison := sightings(t, poisonOrder.id())[2]
	client := admin(t)
	before := lagOf(t, client, "warehouse")

	// No other client is reading, and no other partition is fetched this far back.
	var retries atomic.Int64
	cluster.brokers.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		for _, topic := range request.(*kmsg.FetchRequest).Topics {
			for _, p := range topic.Partitions {
				if p.Partition == poison.Partition && p.FetchOffset == poison.Offset {
					retries.Add(1)
				}
			}
		}
		return nil, nil, false
	})
	require.Eventually(t, func() bool { return retries.Load() > 0 }, patience, glance)

	moved := func() bool {
		for p, lag := range lagOf(t, client, "warehouse").Lag[paid] {
			if p != poison.Partition && lag.Commit.At == before.Lag[paid][p].Commit.At {
				return false
			}
		}
		return true
	}
	require.Eventually(t, moved, patience, glance)
	after := lagOf(t, client, "warehouse")
	assert.Equal(t, poison.Offset, after.Lag[paid][poison.Partition].Commit.At)
	require.Len(t, after.Members, 1)
	assert.Equal(t, before.Members[0].MemberID, after.Members[0].MemberID)
}
