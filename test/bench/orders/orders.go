// Package orders makes the benchmark's records, the same on every run.
package orders

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"time"
)

// Most keeps ids the same length, so that none contains another.
const Most = 80_000_000

// Remark is the note of the Sought order, and of no other.
const Remark = "chargeback: declined after 3012 ms"

// ID is that of the nth order, counting from 0.
func ID(n int) string { return fmt.Sprintf("order-%d", 10_000_000+n) }

// Sought is the order to look for among count. It is far from both ends, and its id is not round.
func Sought(count int) int { return int(float64(count) * 0.618034) }

// Order is one record.
type Order struct {
	ID     string
	Placed time.Time
	JSON   []byte // about 500 bytes
}

// All gives count orders, a millisecond apart. One in twenty has the status FAILED.
func All(count int) iter.Seq[Order] {
	return func(yield func(Order) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		start := time.Date(2026, 3, 10, 14, 0, 0, 0, time.UTC)
		for n := range count {
			o := Order{ID: ID(n), Placed: start.Add(time.Duration(n) * time.Millisecond)}
			status, note := pick(random, "RECEIVED", "VALIDATED", "PAID", "SHIPPED"), "null"
			if n%20 == 19 {
				status = "FAILED"
			}
			if n == Sought(count) {
				note = strconv.Quote(Remark)
			}
			if o.JSON = o.write(random, status, note); !yield(o) {
				return
			}
		}
	}
}

func pick(random *rand.Rand, words ...string) string { return words[random.IntN(len(words))] }

func (o Order) write(random *rand.Rand, status, note string) []byte {
	customer := random.IntN(200_000)
	value := fmt.Appendf(make([]byte, 0, 640),
		`{"id":"%s","placedAt":"%s","status":"%s","traceId":"%016x%016x",`+
			`"customer":{"id":%d,"email":"customer%[6]d@example.com","tier":"%s"},"items":[`,
		o.ID, o.Placed.Format("2006-01-02T15:04:05.000Z"), status, random.Uint64(), random.Uint64(),
		customer, pick(random, "standard", "silver", "gold"))
	total := 0
	for range 1 + random.IntN(3) {
		quantity, price := 1+random.IntN(4), 199+random.IntN(20_000)
		total += quantity * price
		value = fmt.Appendf(value, `{"sku":"SKU-%05d","name":"%s","quantity":%d,"price":%d.%02d},`,
			random.IntN(50_000), pick(random, "Desk lamp", "Kettle", "Rain jacket", "Notebook", "Headphones"), quantity, price/100, price%100)
	}
	return fmt.Appendf(value[:len(value)-1],
		`],"total":%d.%02d,"currency":"EUR","payment":{"method":"%s","last4":"%04d"},`+
			`"shipping":{"city":"%s","postcode":"%05d","carrier":"%s"},"note":%s}`,
		total/100, total%100, pick(random, "card", "wallet", "transfer"), random.IntN(10_000),
		pick(random, "Lisbon", "Köln", "Lyon", "Utrecht", "Kraków"), random.IntN(100_000), pick(random, "post", "courier", "locker"), note)
}

// Escaped is the order as a JSON string inside an envelope, with a backslash before every quote.
func (o Order) Escaped() []byte {
	return fmt.Appendf(nil, `{"source":"shop\/eu\/checkout","to":"\u003cwarehouse\u003e","payload":%s}`, strconv.QuoteToASCII(string(o.JSON)))
}

// AvroSchema fits an order's JSON.
const AvroSchema = `{"type":"record","name":"Order","fields":[
	{"name":"id","type":"string"},{"name":"placedAt","type":"string"},{"name":"status","type":"string"},{"name":"traceId","type":"string"},
	{"name":"customer","type":{"type":"record","name":"Customer","fields":[
		{"name":"id","type":"long"},{"name":"email","type":"string"},{"name":"tier","type":"string"}]}},
	{"name":"items","type":{"type":"array","items":{"type":"record","name":"Item","fields":[
		{"name":"sku","type":"string"},{"name":"name","type":"string"},{"name":"quantity","type":"int"},{"name":"price","type":"double"}]}}},
	{"name":"total","type":"double"},{"name":"currency","type":"string"},
	{"name":"payment","type":{"type":"record","name":"Payment","fields":[{"name":"method","type":"string"},{"name":"last4","type":"string"}]}},
	{"name":"shipping","type":{"type":"record","name":"Shipping","fields":[
		{"name":"city","type":"string"},{"name":"postcode","type":"string"},{"name":"carrier","type":"string"}]}},
	{"name":"note","type":["null","string"]}]}`
