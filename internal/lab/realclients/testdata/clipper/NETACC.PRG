// NETACC holds and charges ALICE's balance through NETTO. That library has no functions
// for a charge and a note, so those go through its own request routine.

#define OT_USER 1
#define BINDERY_CALL 227

procedure Main()
   Say("installed", fn_accInst())
   Status("first")
   Say("hold", fn_sAccHold("ALICE", OT_USER, 600))
   Say("hold past the limit", fn_sAccHold("ALICE", OT_USER, 501))
   Say("hold to the limit", fn_sAccHold("ALICE", OT_USER, 500))
   Say("hold on a group", fn_sAccHold("EVERYONE", 2, 1))
   Say("hold on nobody", fn_sAccHold("NOBODY", OT_USER, 1))
   Say("charge", Charge(250, 600, "Five pages"))
   Status("second")
   Say("charge past the limit", Charge(851, 0, "A book"))
   Status("third")
   Say("note", Request(153, HiLo(7, 2) + Remark("Paper was jammed")))
   Done()
return

static procedure Status(cName)
   local aStatus := fn_gAccSta("ALICE", OT_USER)
   if len(aStatus) == 0
      Say(cName, "error " + AsText(fn_error()))
   else
      Say(cName, AsText(aStatus[1]) + " " + AsText(aStatus[2]))
   endif
return

static function Charge(nAmount, nHeld, cComment)
return Request(151, HiLo(7, 2) + HiLo(nAmount, 4) + HiLo(nHeld, 4) + Remark(cComment))

static function Remark(cComment)
return HiLo(OT_USER, 2) + HiLo(32768, 2) + chr(5) + "ALICE" + chr(len(cComment)) + cComment

static function Request(nSubfunction, cFields)
   local cReply := ""
return _fnReq(BINDERY_CALL, chr(nSubfunction) + cFields, @cReply)

static function HiLo(n, nSize)
   local c := ""
   do while len(c) < nSize
      c := chr(n % 256) + c
      n := int(n / 256)
   enddo
return c
