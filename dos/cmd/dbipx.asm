; DBIPX stays resident, and lets NETX and VLM use DOSBox's IPX after BOOT.
;
; A booted DOS keeps DOSBox's INT 7Ah, but takes over INT 2Fh, where programs ask
; for IPX. DOSBox also lacks the functions that Novell's IPX has for its shells.

        cpu 8086
        org 100h

IPX_VECTOR      equ 7Ah
IPX_CHECK       equ 7A00h

SEND            equ 03h
SET_ADDRESS     equ 0Ch
CLOSE_SOCKETS   equ 0Eh
SEND_UNCHECKED  equ 0Fh
GET_FEATURES    equ 1Fh

        jmp install

next_multiplex: dd 0

multiplex:
        cmp ax, IPX_CHECK
        je .present
        jmp far [cs:next_multiplex]
.present:
        mov di, cs
        mov es, di
        mov di, ipx
        mov al, 0FFh
        iret

; The far entry point. BX is the function.
ipx:    cmp bx, SEND_UNCHECKED
        je .send
        cmp bx, SET_ADDRESS             ; the hub gave the address
        je .done
        cmp bx, CLOSE_SOCKETS           ; DOSBox does not know whose they are
        je .done
        cmp bx, GET_FEATURES            ; the caller's DX of 0 says that there are none
        je .done
        int IPX_VECTOR
.done:  retf
.send:  mov bx, SEND
        int IPX_VECTOR
        retf

; Nothing from here on stays in memory.
install:
        mov ax, 3500h + IPX_VECTOR
        int 21h
        mov ax, es
        or ax, bx
        mov dx, no_ipx
        jz refuse
        cmp byte [es:bx], 0CFh          ; a vector that leads only to IRET
        je refuse

        mov ax, IPX_CHECK
        int 2Fh
        cmp al, 0FFh
        je not_needed

        mov ax, 352Fh
        int 21h
        mov [next_multiplex], bx
        mov [next_multiplex+2], es
        mov dx, multiplex
        mov ax, 252Fh
        int 21h

        mov es, [2Ch]                   ; the environment is not needed
        mov ah, 49h
        int 21h
        mov dx, installed
        call say
        mov dx, (install - $$ + 100h + 15) / 16
        mov ax, 3100h
        int 21h

not_needed:
        mov dx, already
        call say
        mov ax, 4C00h
        int 21h

refuse: call say
        mov ax, 4C01h
        int 21h

say:    mov ah, 9
        int 21h
        ret

installed:      db "DBIPX is loaded. Load NETX or VLM next.", 13, 10, "$"
already:        db "IPX is there already, so DBIPX was not loaded. It is for a DOS started with BOOT.", 13, 10, "$"
no_ipx:         db "DOSBox's IPX is not there. Set ipx=true, and run IPXNET CONNECT before BOOT.", 13, 10, "$"
