// NOVACC calls NOVLIB's accounting functions. SUPERVISOR must be logged in.

#include "novlib.ch"

procedure Main()
   Say("version", AccVer())
   Say("on", IsAccount())
   Say("balance", UserAccBal("ALICE"))
   Say("limit", UserAccLim("ALICE"))
   UserAccBal("ALICE", 70000)
   UserAccLim("ALICE", -300)
   Say("new balance", UserAccBal("ALICE"))
   Say("new limit", UserAccLim("ALICE"))
   Say("add", AddAccServ("PS1", OT_PRINT_SERVER))
   Say("add another", AddAccServ("ALICE", OT_USER))
   Say("delete", DelAccServ("ALICE", OT_USER))
   Done()
return
