//go:build js

package main

import (
	"kafseek/app/client"
	"kafseek/app/cluster"
	"kafseek/app/dom"
	"kafseek/app/groups"
	"kafseek/app/limits"
	"kafseek/app/login"
	"kafseek/app/plan"
	"kafseek/app/record"
	"kafseek/app/route"
	"kafseek/app/search"
	"kafseek/app/shell"
	"kafseek/app/topics"
	"kafseek/app/trace"
)

// sections are the program's pages. A new page joins here.
var sections = []shell.Section{
	{Routes: []string{search.Route}, Label: "Search", New: search.NewPage},
	{Routes: []string{trace.Route}, Label: "Trace", New: trace.NewPage},
	{Routes: []string{groups.ListRoute, groups.GroupRoute}, Label: "Groups", New: groups.NewPage},
	{Routes: []string{topics.ListRoute, topics.TopicRoute, topics.CountRoute}, Label: "Topics", New: topics.NewPage},
	{Routes: []string{cluster.Route}, Label: "Cluster", New: cluster.NewPage},
	{Routes: []string{plan.Route}, Label: "Plans", New: plan.NewPage},
	{Routes: []string{record.Route}, New: record.NewPage},
	{Routes: []string{limits.Route}, New: limits.NewPage},
}

func main() {
	tab, err := dom.NewTab()
	if err != nil {
		dom.Fail(err)
		return
	}
	address, err := client.Address(tab.URL(""), tab.Config())
	if err != nil {
		dom.Fail(err)
		return
	}
	proxy := client.New(tab, address)
	gate := login.New(tab, proxy, address)
	first, _ := route.Parse(tab.Link()) // the shell says what is wrong with it
	proxy.Choose(first.Cluster())
	tab.Run(shell.New(tab, proxy, sections...).Behind(gate))
}
