// Package metrics tells Prometheus and health checkers how a server is doing.
// It reads the server's own counters when it is asked, and costs nothing between.
package metrics

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"ncpd/internal/operate/admin"
	"ncpd/ncp"
	"ncpd/qms"
)

const maxScrapes = 4

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("ncpd_"+name, help, labels, nil)
}

var (
	calls        = describe("calls_total", "NCP calls answered, by completion code.", "call", "name", "code")
	latency      = describe("call_duration_seconds", "Time from a request to its reply, waits for locks included.", "call", "name")
	unknownCalls = describe("unknown_calls_total", "Calls that ncpd does not have, answered FB.")
	drops        = describe("dropped_packets_total", "Packets dropped.", "reason")
	connections  = describe("connections", "Stations that are attached.")
	logins       = describe("logins", "Stations that are logged in.")
	openFiles    = describe("open_files", "Files that stations have open, once for each handle.")
	backupAge    = describe("backup_age_seconds", "Age of the last good backup with the volumes; absent if there is none.")
	linkUp       = describe("link_up", "1 if the link is up.", "link", "address")
	queueJobs    = describe("queue_jobs", "Jobs in the queue.", "queue", "type")
	queueHeld    = describe("queue_held_jobs", "Jobs on user or operator hold.", "queue", "type")
	oldestJob    = describe("queue_oldest_job_age_seconds", "Age of the queue's oldest job, held or not; 0 if it is empty.", "queue", "type")
	outputFails  = describe("queue_output_failing", "1 if the last attempt to print to the queue's output failed.", "queue", "type")
)

// Handler serves the metrics of a running server.
func Handler(a *admin.Admin) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{a}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes, ErrorHandling: promhttp.ContinueOnError})
}

type collector struct{ *admin.Admin }

// Describe names nothing, since which calls and queues there are changes.
func (collector) Describe(chan<- *prometheus.Desc) {}

type sink chan<- prometheus.Metric

func (s sink) counter(d *prometheus.Desc, n uint64, labels ...string) {
	s <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, float64(n), labels...)
}

func (s sink) gauge(d *prometheus.Desc, value float64, labels ...string) {
	for i, label := range labels {
		labels[i] = strings.ToValidUTF8(label, "?") // a socket's path need not be
	}
	s <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	c.collectCalls(out)
	c.collectNetwork(out)
	if moment := c.LastBackup(); !moment.IsZero() {
		sink(out).gauge(backupAge, time.Since(moment).Seconds())
	}
	for _, q := range c.Queues.Queues() {
		c.collectQueue(out, q)
	}
}

func (c collector) collectCalls(out sink) {
	for _, call := range c.Server.Stats() {
		for code, n := range call.ByCode {
			out.counter(calls, n, call.Code, call.Name, fmt.Sprintf("%02X", uint8(code)))
		}
		buckets := map[float64]uint64{}
		for bound, n := range call.Within {
			buckets[bound.Seconds()] = n
		}
		out <- prometheus.MustNewConstHistogram(latency, call.Count, call.Total.Seconds(), buckets, call.Code, call.Name)
	}
}

func (c collector) collectNetwork(out sink) {
	report := c.Server.Report()
	var unknown uint64 // in one sum, or a stranger could make a series for each code
	for _, n := range report.Unanswered {
		unknown += n
	}
	var loggedIn float64
	for _, connection := range report.Connections {
		loggedIn += oneIf(connection.User != 0)
	}
	out.counter(unknownCalls, unknown)
	out.gauge(connections, float64(len(report.Connections)))
	out.gauge(logins, loggedIn)
	out.gauge(openFiles, float64(report.OpenFiles))
	for reason, n := range c.Drops() {
		out.counter(drops, n, reason)
	}
	for _, link := range c.Links() {
		out.gauge(linkUp, oneIf(link.State == "up"), link.Name, link.Address)
	}
}

func (c collector) collectQueue(out sink, q *qms.Queue) {
	o, err := c.Bindery.As(ncp.Supervisor).Get(q.ID)
	if err != nil {
		return // it has just been deleted
	}
	var held, oldest float64
	for _, j := range q.Jobs {
		held += oneIf(j.Flags&(ncp.JobUserHold|ncp.JobOperatorHold) != 0)
		oldest = max(oldest, time.Since(j.Entered).Seconds())
	}
	labels := []string{c.CodePage.Decode(o.Name), fmt.Sprint(uint16(o.Type))}
	out.gauge(queueJobs, float64(len(q.Jobs)), labels...)
	out.gauge(queueHeld, held, labels...)
	out.gauge(oldestJob, oldest, labels...)
	out.gauge(outputFails, oneIf(c.Printer.Status(q.ID).Error != ""), labels...)
}
