package web

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/internal/operate/admin"
	"ncpd/ncp"
)

func (t *sessions) has(cookie string) bool { return t.use(keyOf(cookie), func(*session) {}) }

func TestSessionsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table sessions
		idle, _ := table.begin(&session{pass: admin.Pass{User: 1}})
		busy, _ := table.begin(&session{pass: admin.Pass{User: 1}})
		for began := time.Now(); time.Since(began) <= sessionLife; time.Sleep(sessionIdle) {
			if !table.has(busy) || time.Since(began) > sessionIdle && table.has(idle) {
				t.Fatalf("after %v, the busy session has ended or the idle one has not", time.Since(began))
			}
		}
		if table.has(busy) {
			t.Error("a session outlives its day")
		}
	})
}

func TestSessionsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table sessions
		other, _ := table.begin(&session{pass: admin.Pass{User: 2}})
		first, _ := table.begin(&session{pass: admin.Pass{User: 1}})
		for range maxUserSessions {
			time.Sleep(time.Second)
			_, _ = table.begin(&session{pass: admin.Pass{User: 1}})
		}
		if table.has(first) || !table.has(other) || len(table.all) != maxUserSessions+1 {
			t.Errorf("there are %d sessions, or the wrong one gave way", len(table.all))
		}
		var err error
		for user := range ncp.ObjectID(maxSessions) {
			_, err = table.begin(&session{pass: admin.Pass{User: 10 + user}})
		}
		if err == nil || len(table.all) != maxSessions {
			t.Errorf("there are %d sessions, and the last gave %v", len(table.all), err)
		}
		time.Sleep(2 * sessionIdle)
		if _, err := table.begin(&session{pass: admin.Pass{User: 1}}); err != nil || len(table.all) != 1 {
			t.Errorf("later there are %d, and %v", len(table.all), err)
		}
	})
}

func TestTransfersAreBounded(t *testing.T) {
	v, places := &visit{w: httptest.NewRecorder()}, newPool(maxUploads)
	running := 0
	var another func() error
	another = func() error {
		running++
		return v.transfer(places, another)
	}
	if err := v.transfer(places, another); !errors.Is(err, errBusy) || running != maxUploads || len(places.taken) != 0 {
		t.Errorf("%d ran at once, and then: %v", running, err)
	}
}

func TestNothingBeginsAfterClose(t *testing.T) {
	c, reply := &Console{server: &http.Server{}}, httptest.NewRecorder()
	_ = c.Close()
	if c.guard(http.NotFoundHandler()).ServeHTTP(reply, httptest.NewRequest("GET", "http://127.0.0.1/", nil)); reply.Code != http.StatusServiceUnavailable {
		t.Errorf("status %d", reply.Code)
	}
}

func TestTheChartSpreadsUnwatchedCalls(t *testing.T) {
	var seen traffic
	now := time.Unix(1_000_000, 0)
	seen.note(now.Add(-time.Hour-barTime), 0)
	seen.note(now.Add(-barTime), 3600)
	seen.note(now, 3650)
	if c := seen.chart(now); c.Now != 10 || c.Peak != 10 || c.Bars[chartBars-1].Height != barHeight || c.Bars[0].Height < 10 || c.Bars[0].Height > 11 {
		t.Errorf("the chart is %+v", c)
	}
	for i := range 10_000 {
		seen.note(now.Add(time.Duration(i)*time.Second/10), 3650)
	}
	if len(seen.samples) > 310 {
		t.Errorf("%d samples are kept", len(seen.samples))
	}
}

func TestSentFormsAreBounded(t *testing.T) {
	var sent sentForms
	for i := range 2 * maxSentForms {
		sent.find(formKey{byte(i)})
	}
	if len(sent.latest) != maxSentForms || sent.latest[0].key != (formKey{maxSentForms}) {
		t.Errorf("%d forms are kept, or not the latest", len(sent.latest))
	}
}
