// How the programs report to their tests: lines on COM1.

#include "fileio.ch"

static hPort

// Say writes a line name=value.
procedure Say(cName, xValue)
   WriteLine(cName + "=" + AsText(xValue))
return

procedure Done()
   WriteLine("DONE")
return

function AsText(xValue)
   do case
   case valtype(xValue) == "N"
      return ltrim(str(xValue, 12, 0))
   case valtype(xValue) == "L"
      return if(xValue, "T", "F")
   case valtype(xValue) == "D"
      return trim(dtos(xValue))
   endcase
return xValue

// Listed joins the names that bName gives for 1, 2, 3 and so on, up to the first empty one.
function Listed(bName)
   local cList := "", cName, n
   for n := 1 to 50
      cName := eval(bName, n)
      if empty(cName)
         exit
      endif
      cList += " " + cName
   next
return ltrim(cList)

function NewDate(nYear, nMonth, nDay)
   set date ansi
   set century on
return ctod(strzero(nYear, 4) + "." + strzero(nMonth, 2) + "." + strzero(nDay, 2))

static procedure WriteLine(cLine)
   if hPort == NIL
      hPort := fopen("COM1", FO_WRITE)
   endif
   fwrite(hPort, cLine + chr(13) + chr(10))
return
