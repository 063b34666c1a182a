package fuzz

import (
	"fmt"
	"strings"

	"ncpd/ncp/server"
)

// layoutText gives each call's fields, as letters that [station.field] knows.
// A call that is missing here gets its least length of arbitrary bytes.
const layoutText = `
3 dmkp; 4 k; 5 7 dp; 9 mkx; 10 27 mk; 11 12 x; 26 mhllk; 28 30 bhll
17/0 x; 17/1 17/6 17/10 b; 17/2 ~~b~~b~~~~~~~~~~~~~~; 17/3 17/9 dp
18 22/6 22/44 22/47 22/51 v; 21/0 cx; 21/9 23/13 x; 21/10 1zCx
22/0 ddD; 22/1 22/17 22/20 22/21 22/23 22/31 22/35 22/45 d; 22/2 dwp; 22/3 dD; 22/4 d~~D; 22/5 V
22/10 22/11 d~N; 22/12 dbD; 22/13 22/14 di~D; 22/15 dDB; 22/18 22/19 22/22 dbD; 22/24 H; 22/25 dli~D; 22/26 vS
22/27 dl; 22/30 22/40 daEp; 22/32 vl; 22/37 daeU; 22/38 dbD; 22/39 di~bp; 22/41 23/14 vi; 22/42 23/244 dp; 22/43 dibp
22/46 daPdP; 22/48 23/243 veb; 22/49 bdamp; 22/50 idp
23/12 l; 23/15 Fdap; 23/16 Idap; 23/19 23/22 23/210 K; 23/26 23/28 23/254 C; 23/21 23/51 23/53 o; 23/27 Lo
23/20 23/63 oW; 23/64 oWW; 23/24 23/74 R; 23/75 R~~~~~~~~~~~~~~~~~
23/50 bAO; 23/52 On; 23/54 23/72 i; 23/55 Xo; 23/56 Ao; 23/57 obAr; 23/58 or; 23/59 oAr; 23/60 oXr; 23/61 ogr; 23/62 ogbrG
23/65 23/66 23/67 oro; 23/71 vFi; 23/76 Xor
23/100 QdD; 23/101 23/102 23/107 23/111 23/112 23/125 q; 23/103 23/126 qb; 23/104 23/109 qt; 23/121 23/123 qT
23/105 23/106 23/108 23/114 23/115 23/116 23/120 qj; 23/122 23/127 23/128 23/131 23/132 23/133 23/135 qjzz
23/110 qjb; 23/130 qjzzL; 23/113 23/124 qF; 23/118 qiK; 23/134 qiC; 23/119 qG; 23/129 qL; 23/136 qjzzq; 23/137 23/138 qL1zzzF
23/209 cx; 23/211 b; 23/253 1Cx
32/0 111/0 bx; 32/1 32/3 32/4 111/1 111/3 111/4 s; 32/2 111/2 sk; 33 Z; 97 Zb; 101 zzz1zzZ@ll
59 61 66 71 bh; 62 dD; 63 vSFaB; 64 Fdap; 65 67 68 77 dap; 69 dapdp; 70 79 ~dap; 72 bhlZ; 73 bhlY; 74 bhhlly; 75 bh~~~~; 76 damp
87/5 bzzzLMP; 87/10 bzzzF1z[MP]i~b; 87/11 bz1z[MP]i~b`

var (
	calls   = server.Calls()
	layouts = parseLayouts()
)

func parseLayouts() map[int]string {
	all := map[int]string{}
	for _, call := range calls {
		all[int(call.Function)<<8|int(call.Subfunction)] = strings.Repeat("~", call.LeastLength)
	}
	for _, entry := range strings.FieldsFunc(layoutText, func(r rune) bool { return r == ';' || r == '\n' }) {
		words := strings.Fields(entry)
		for _, code := range words[:len(words)-1] {
			var function, subfunction int
			_, _ = fmt.Sscanf(code, "%d/%d", &function, &subfunction) // the second is optional
			all[function<<8|subfunction] = words[len(words)-1]
		}
	}
	return all
}
