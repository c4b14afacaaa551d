// Bare filters orders with the regexp package alone, as a page without Kafseek's
// matcher would. Built for js/wasm, it is what Refine is compared with. It prints
// how many orders matched, and in how many milliseconds.
//
//	bare EXPRESSION ORDERS
package main

import (
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"kafseek/test/bench/orders"
)

func main() {
	count, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	rows := slices.Collect(orders.All(count))
	began, matched := time.Now(), 0
	expression := regexp.MustCompile(os.Args[1])
	for _, row := range rows {
		if expression.Match(row.JSON) {
			matched++
		}
	}
	fmt.Println(matched, time.Since(began).Milliseconds())
}
