package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"kafseek/proxy/broker"
	"kafseek/shared/amount"
	"kafseek/shared/report"
	"kafseek/shared/wire"
)

// alteration is one run of kafka-configs.sh.
type alteration struct {
	set   []setting
	unset []string
}

func parseAlteration(ask wire.Configure) (a alteration, err error) {
	if a.set, err = parseSettings(ask.Set); err != nil {
		return a, err
	}
	if n := len(ask.Set) + len(ask.Unset); n == 0 || n > maxSettings {
		return a, refuse("name from 1 to %d settings to change, as in retention.ms=7d", maxSettings)
	}
	for _, text := range ask.Unset {
		name, err := parseName(text)
		if err != nil {
			return a, err
		}
		if slices.Contains(a.unset, name) || slices.ContainsFunc(a.set, func(s setting) bool { return s.name == name }) {
			return a, refuse("%s is given twice", name)
		}
		a.unset = append(a.unset, name)
	}
	return a, nil
}

func (pl *Planner) configure(ctx context.Context, d *draft, ask wire.Configure, now time.Time) error {
	wanted, err := parseAlteration(ask)
	if err != nil {
		return err
	}
	layout, err := pl.inventory.Describe(ctx, ask.Topic)
	if err != nil {
		return err
	}
	t := layout.Topics[0]
	current := pl.kafka.Settings(ctx, []string{t.Name})[t.Name]
	d.aim(layout)
	d.Title = "Change the settings of " + t.Name
	forth, back, after := d.compare(wanted, current)
	if d.Summary = "The settings are as asked already."; len(d.Changes) > 0 {
		d.Summary = fmt.Sprintf("Changes %s of %s, with effect at once.", plural(len(d.Changes), "setting"), t.Name)
	}
	for _, s := range after {
		d.warnOfMinISR(s, len(t.Placed[0].Replicas))
	}
	pl.warnOfLoss(ctx, d, layout, current, after, now)
	d.alter(&d.Procedure, "Change the settings.", t.Name, forth)
	if current.Err != nil {
		d.warn("The present settings could not be read (%v), so this plan cannot say what it replaces.", current.Err)
		d.UndoNote = "There is no way back, since the present settings are unknown. Note them first."
		return nil
	}
	d.alter(&d.undo, "Put the settings back.", t.Name, back)
	d.UndoNote = "Records that were removed meanwhile do not come back."
	return nil
}

// compare lists the changes. It gives what is left to do, its reverse, and the
// values that will then be in force, where those are known.
func (d *draft) compare(wanted alteration, current broker.Settings) (forth, back alteration, after []setting) {
	before := func(name string) (text string, override *wire.Setting) {
		s := current.Find(name)
		switch {
		case s == nil:
			return "unknown", nil
		case s.Source != wire.FromTopic:
			return report.SettingValue(name, s.Value) + ", inherited", nil
		}
		return report.SettingValue(name, s.Value), s
	}
	for _, s := range wanted.set {
		text, override := before(s.name)
		if override != nil && current.Text(s.name) == s.value {
			continue
		}
		if current.Err == nil && current.Find(s.name) == nil {
			d.warn("Kafka lists no setting called %s for this topic, and will probably refuse it.", s.name)
		}
		d.change(s.name, text, report.SettingValue(s.name, &s.value))
		if forth.set, after = append(forth.set, s), append(after, s); override == nil {
			back.unset = append(back.unset, s.name)
		} else {
			back.set = append(back.set, setting{s.name, current.Text(s.name)})
		}
	}
	for _, name := range wanted.unset {
		text, override := before(name)
		if override == nil && current.Err == nil {
			d.warn("The topic has no override of %s to remove.", name)
			continue
		}
		then := "what the brokers say"
		if override != nil && override.Inherited != nil {
			then, after = report.SettingValue(name, override.Inherited)+", inherited", append(after, setting{name, *override.Inherited})
		} else if strings.HasPrefix(name, "retention.") || name == "cleanup.policy" {
			d.warn("Kafka does not say what %s will then be. If the brokers keep less than the topic does, records will be deleted for good.", name)
		}
		d.change(name, text, then)
		forth.unset, back.set = append(forth.unset, name), append(back.set, setting{name, current.Text(name)})
	}
	return forth, back, after
}

func (d *draft) alter(to *wire.Procedure, text, topic string, a alteration) {
	args := append([]string{"--alter", "--entity-type", "topics"}, option("--entity-name", topic)...)
	if len(a.set) > 0 {
		args = append(args, "--add-config", addConfig(a.set))
	}
	if len(a.unset) > 0 {
		args = append(args, "--delete-config", strings.Join(a.unset, ","))
	}
	d.step(to, text, "kafka-configs.sh", args...)
}

func (d *draft) warnOfMinISR(s setting, replication int) {
	switch least, _ := strconv.Atoi(s.value); {
	case s.name != "min.insync.replicas":
	case least > replication:
		d.warn("min.insync.replicas is above the replication, %d, so writes with acks=all may all be refused.", replication)
	case least == replication && least > 1:
		d.warn("min.insync.replicas equals the replication, so writes with acks=all stop whenever one broker does.")
	}
}

// warnOfLoss says what Kafka will start to remove once these values are in force.
func (pl *Planner) warnOfLoss(ctx context.Context, d *draft, l broker.Layout, current broker.Settings, after []setting, now time.Time) {
	const policy = "cleanup.policy"
	changed := map[string]string{}
	for _, s := range after {
		changed[s.name] = s.value
	}
	gains := func(word string) bool {
		return strings.Contains(changed[policy], word) && !strings.Contains(current.Text(policy), word)
	}
	if gains("compact") {
		d.warn("Compaction will remove all but the latest record of each key, and writes without a key will be refused.")
	}
	deletes := strings.Contains(cmp.Or(changed[policy], current.Text(policy), "delete"), "delete")
	// limit gives a setting's value if this plan brings it to bear.
	limit := func(name string) (int64, bool) {
		n, err := strconv.ParseInt(cmp.Or(changed[name], current.Text(name)), 10, 64)
		if changed[name] != "" && !deletes {
			d.warn("%s has no effect while cleanup.policy lacks delete.", name)
		}
		return n, deletes && err == nil && n >= 0 && (changed[name] != "" || gains("delete"))
	}
	if ms, ok := limit("retention.ms"); ok {
		pl.warnOfAge(ctx, d, l.Topics[0], ms, now)
	}
	if bytes, ok := limit("retention.bytes"); ok {
		pl.warnOfSize(ctx, d, l, bytes)
	}
}

func (pl *Planner) warnOfAge(ctx context.Context, d *draft, t broker.TopicLayout, ms int64, now time.Time) {
	starts, kept, ends := pl.offsets(ctx, t, broker.LogStart), pl.offsets(ctx, t, max(now.UnixMilli()-ms, 0)), pl.offsets(ctx, t, broker.LogEnd)
	doomed := int64(0)
	for i := range starts {
		if err := cmp.Or(starts[i].Err, kept[i].Err, ends[i].Err); err != nil {
			d.warn("Records older than %s will be deleted. How many is unknown: %v.", report.Millis(ms), err)
			return
		}
		if kept[i].Offset < 0 {
			kept[i] = ends[i]
		}
		doomed += max(kept[i].Offset-starts[i].Offset, 0)
	}
	if doomed > 0 {
		d.warn("Up to %s older than %s will be deleted for good at the brokers' next check, read or not.", amount.Plural(doomed, "record"), report.Millis(ms))
	}
}

func (pl *Planner) warnOfSize(ctx context.Context, d *draft, l broker.Layout, bytes int64) {
	disks, t, over := pl.kafka.Disks(ctx, l, false), l.Topics[0], int64(0)
	for i, p := range t.Placed {
		size, ok := disks[p.Leader].Sizes[broker.Partition{Topic: t.Name, ID: int32(i)}]
		if !ok {
			d.warn("What a partition holds beyond %s will be deleted. How much that is, is unknown.", amount.Size(bytes))
			return
		}
		over += max(size-bytes, 0)
	}
	if over > 0 {
		d.warn("Up to %s of the oldest records will be deleted for good at the brokers' next check, read or not.", amount.Size(over))
	}
}
