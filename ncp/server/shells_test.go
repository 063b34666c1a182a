package server

import (
	"testing"

	"ncpd/ncp"
)

func TestNETXCutsTheNewJobFormShort(t *testing.T) {
	s := newRig(t).login("SUPERVISOR")
	reply := ncp.NewReader(s.must(23, 100, ncp.TypePrintQueue, "LASER", 0, "SYS:SYSTEM"))
	queue := reply.ID()
	sent := ncp.Job{Ticket: ncp.NewTicket("LPT1 Catch")}
	sent.SetPrintRecord(ncp.PrintRecord{Copies: 2, BannerText: "LST:", Directory: "SYS:PUBLIC"})
	var whole ncp.Writer
	whole.Job(ncp.NewJobForm, &sent)

	s.want(ncp.ErrBadLength, s.code(23, 121, queue, []byte(whole[:255])))
	reply = ncp.NewReader(s.must(23, 121, queue, []byte(whole[:256])))
	reply = ncp.NewReader(s.must(23, 122, queue, reply.JobHead(ncp.NewJobForm).Number))
	if got := reply.Job(ncp.NewJobForm); got.Description != sent.Description || got.ClientArea != sent.ClientArea {
		t.Errorf("the job has %+v, want %+v", got.PrintRecord(), sent.PrintRecord())
	}
}
