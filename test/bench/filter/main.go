// Filter counts the orders that match an expression, and draws nothing. Built for
// js/wasm, it sets what Refine does to each row beside the regexp package alone.
// It prints the count, and the milliseconds that it took.
//
//	filter refine|bare EXPRESSION ORDERS
package main

import (
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
	"time"

	"kafseek/shared/query"
	"kafseek/shared/record"
	"kafseek/test/bench/orders"
)

func main() {
	method, expression := os.Args[1], os.Args[2]
	count, err := strconv.Atoi(os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	var rows []record.Hit
	for o := range orders.All(count) {
		rows = append(rows, record.Hit{Key: &record.Field{Format: record.Text, Text: o.ID}, Value: &record.Field{Format: record.JSON, Text: string(o.JSON)}})
	}
	began, matched := time.Now(), 0
	matches := map[string]func(string) func(*record.Hit) bool{"refine": refine, "bare": bare}[method](expression)
	for i := range rows {
		if matches(&rows[i]) {
			matched++
		}
	}
	fmt.Println(matched, 1000*time.Since(began).Seconds())
}

func refine(expression string) func(*record.Hit) bool {
	q, err := query.Compile(expression, query.Options{Regex: true})
	if err != nil {
		log.Fatal(err)
	}
	var room []byte
	return func(hit *record.Hit) bool {
		whole := hit.RecordIn(&room)
		return q.Match(&whole)
	}
}

// bare has less to do: it looks only at values, and knows no escapes.
func bare(expression string) func(*record.Hit) bool {
	compiled := regexp.MustCompile(expression)
	return func(hit *record.Hit) bool { return compiled.MatchString(hit.Value.Text) }
}
