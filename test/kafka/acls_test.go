package kafka_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
)

// allow adds ACLs for literal names, and waits until the broker has them.
func (k securedKafka) allow(t *testing.T, acls *kadm.ACLBuilder) {
	t.Helper()
	admin := k.admin(t)
	created, err := admin.CreateACLs(t.Context(), acls.AllowHosts("*").ResourcePatternType(kadm.ACLPatternLiteral))
	require.NoError(t, err)
	for _, one := range created {
		require.NoError(t, one.Err)
	}
	eventually(t, func(c *assert.CollectT) {
		described, err := admin.DescribeACLs(t.Context(), acls)
		require.NoError(c, err)
		for _, one := range described {
			assert.NotEmpty(c, one.Described)
		}
	})
}

// limitedUser runs commands as a user that starts with no rights.
type limitedUser struct {
	securedKafka
	t     *testing.T
	flags []string
}

func (u limitedUser) grant() *kadm.ACLBuilder { return kadm.NewACLs().Allow("User:limited") }

// says runs a command, and gives all that it printed.
func (u limitedUser) says(status int, args ...string) string {
	u.t.Helper()
	out := run(u.t, slices.Concat(args, u.flags)...)
	assert.Equal(u.t, status, out.status, "%q: %+v", args, out)
	return out.stdout + out.stderr
}

func TestLeastACLsSufficeAndADenialIsNeverNotFound(t *testing.T) {
	inParallel(t)
	k := securedBroker(t)
	open, shut := k.withParcel(t), k.withParcel(t)
	seen, hidden := open+"-seen", open+"-hidden"
	for _, group := range []string{seen, hidden} {
		var offsets kadm.Offsets
		offsets.AddOffset(open, 0, 0, -1)
		eventually(t, func(c *assert.CollectT) { assert.NoError(c, k.admin(t).CommitAllOffsets(t.Context(), group, offsets)) })
	}
	u := limitedUser{k, t, k.via(t, "LOGIN", k.trusting(), withPassword("PLAIN", "limited", password))}
	k.allow(t, u.grant().Topics(open).Operations(kadm.OpRead, kadm.OpDescribe))
	k.allow(t, u.grant().Topics(shut).Operations(kadm.OpDescribe))

	u.readsOnly(open, shut)
	u.seesTopics(open, shut)
	assert.Contains(t, u.says(0, "cluster"), noClusterRights)
	assert.Contains(t, u.says(0, "topic", open), noConfigRights)
	assert.NotContains(t, u.says(0, "groups"), seen)
	assert.Contains(t, u.says(exitError, "group", seen, "--watch", "0"), "not authorised")

	k.allow(t, u.grant().Groups(seen).Operations(kadm.OpDescribe))
	u.seesGroup(seen, open)
	assert.NotContains(t, u.says(0, "groups"), hidden)

	k.allow(t, u.grant().Clusters().Operations(kadm.OpDescribe))
	u.seesGroup(seen, open)
	assert.Regexp(t, hidden+".*not authorised", u.says(0, "groups"))
	assert.NotContains(t, u.says(0, "cluster"), noClusterRights)

	k.allow(t, u.grant().Topics(open).Operations(kadm.OpDescribeConfigs))
	assert.NotContains(t, u.says(0, "topic", open), noConfigRights)
	assert.Contains(t, u.says(0, "topic", shut), noConfigRights)
}

const (
	noClusterRights = "not authorised to describe the cluster"
	noConfigRights  = "not authorised to describe configs"
)

func (u limitedUser) seesTopics(open, shut string) {
	listed := u.says(0, "topics")
	assert.Contains(u.t, listed, open)
	assert.Contains(u.t, listed, shut)
	assert.Contains(u.t, u.says(0, "topic", shut, "--json"), `"endOffsetSum":1`)
	assert.Contains(u.t, u.says(0, "count", open, "--json"), `"records":1`)
	assert.Contains(u.t, u.says(exitUnsure, "count", shut), "not authorised to read")
}

func (u limitedUser) readsOnly(open, shut string) {
	t, both := u.t, open+","+shut
	assert.Contains(t, u.says(exitFound, "search", open, "parcel"), "parcel")
	assert.Equal(t, "parcel", u.says(exitFound, "get", open, "0", "0", "--raw"))
	assert.Contains(t, u.says(exitFound, "search", both, "parcel"), "not authorised")
	assert.Contains(t, u.says(exitFound, "trace", "parcel", "--topics", both, "--watch", "0"), "not authorised")
	assert.Contains(t, u.says(0, "check"), "not authorised to read "+shut)
	for _, said := range []string{
		u.says(exitUnsure, "search", both, "absent"),
		u.says(exitUnsure, "trace", "absent", "--topics", both, "--watch", "0"),
		u.says(exitError, "get", shut, "0", "0"),
	} {
		assert.Contains(t, said, "not authorised")
		assert.NotRegexp(t, "No matches|never.arrived", said)
	}
}

func (u limitedUser) seesGroup(group, topic string) {
	assert.Contains(u.t, u.says(0, "groups"), group)
	assert.Contains(u.t, u.says(0, "group", group, "--watch", "0", "--json"), `"lag":1`)
	assert.Contains(u.t, u.says(exitFound, "trace", "parcel", "--topics", topic, "--watch", "0"), group)
}
