; The part of SPRINTER that stays in memory. It is linked first, so that the rest can go.
;
; All its work is done on IPX's timer, once a tick. It hooks no interrupt, so it can always be
; unloaded, and it calls neither DOS nor the BIOS, so it can run at any moment.
; docs/printers.md describes the messages.

        cpu 8086

        global _signature, _printer, _port, _handshake, _server_address, _ipx_entry, _socket, _state, _refusal
        global _start_resident, _stop_resident, _resident_end

; IPX's and SPX's functions
CLOSE_SOCKET    equ 01h
SCHEDULE        equ 05h
CANCEL          equ 06h
IDLE            equ 0Ah
CONNECT         equ 11h
TERMINATE       equ 13h
ABORT           equ 14h
SEND            equ 16h
LISTEN          equ 17h

WITH_WATCHDOG   equ 0100h               ; and the usual number of tries
TERMINATION     equ 0FEh                ; a datastream type

; The states, which sprinter.c knows too.
APART           equ 0
CONNECTING      equ 1
ASKING          equ 2
SERVING         equ 3

; The handshakes, likewise.
PARALLEL        equ 0
MODEM_LINES     equ 1
XON_XOFF        equ 2

NO_TROUBLE      equ 0
OFF_LINE        equ 1
OUT_OF_PAPER    equ 2

SERVE_PRINTER   equ 0E0h
VERSION         equ 1
CHUNK           equ 512
RING_SIZE       equ 2048
LISTENERS       equ 3                   ; SPX keeps one for itself
RETRY_TICKS     equ 91                  ; five seconds

; How often the port is asked in one tick, at about a microsecond each. The rest of the tick is the user's.
PARALLEL_POLLS  equ 2048
SERIAL_POLLS    equ 8192

; An event control block, and its packet.
struc ecb
.link:          resd 1
.handler:       resd 1
.in_use:        resb 1
.failure:       resb 1
.socket:        resw 1
.workspace:     resb 22
.fragments:     resw 1
.offset:        resw 1
.segment:       resw 1
.size:          resw 1
.packet:        resb 6
.to:            resb 12
.from:          resb 13
.datastream:    resb 5
.sequence:      resb 6
.data:
endstruc

HEADERS         equ ecb.data - ecb.packet
LISTENER_SIZE   equ ecb_size + 1 + CHUNK

        section .text

; These are the installer's to set or read.
_signature:     times 8 db 0
_printer:       dw 0
_port:          dw 0
_handshake:     dw 0
_server_address: times 12 db 0
_ipx_entry:     dd 0
_socket:        dw 0
_state:         dw APART
_refusal:       dw 0

connection:     dw 0
expected:       dw 0                    ; the next packet's sequence number
pause:          dw 1                    ; ticks until the next try to connect
token:          dd 0                    ; of the document that count belongs to
ring_start:     dw 0
ring_used:      dw 0
held_off:       db 0                    ; the printer has sent XOFF
has_news:       db 0
callers_stack:  dd 0

report:         db 'R'
serial:         db 0
trouble:        db NO_TROUBLE
count:          dd 0
REPORT_SIZE     equ $ - report

timer:          times ecb.packet db 0
sender:         times ecb_size + REPORT_SIZE db 0
listeners:      times LISTENERS * LISTENER_SIZE db 0
ring:           times RING_SIZE db 0
                times 640 db 0          ; interrupts use this stack too
stack:

; Calls function BX. IPX keeps no register but the stack's.
ipx:    push si
        push di
        push cx
        push bp
        call far [cs:_ipx_entry]
        pop bp
        pop cx
        pop di
        pop si
own_segments:
        push cs
        pop ds
        push cs
        pop es
        cld
        ret

; Calls function BX on the block at SI, whose packet has CX bytes of data.
post:   push ax
        mov ax, [_socket]
        mov [si+ecb.socket], ax
        mov word [si+ecb.fragments], 1
        lea ax, [si+ecb.packet]
        mov [si+ecb.offset], ax
        mov [si+ecb.segment], cs
        add cx, HEADERS
        mov [si+ecb.size], cx
        pop ax
        mov dx, [connection]
        jmp ipx

listen: mov bx, LISTEN
        mov cx, 1 + CHUNK
        jmp post

set_timer:
        mov si, timer
        mov bx, SCHEDULE
        mov ax, 1
        jmp ipx

_start_resident:
        push si
        push di
        mov si, listeners
.next:  call listen
        add si, LISTENER_SIZE
        cmp si, ring
        jb .next
        cmp word [_handshake], PARALLEL
        je .timer
        mov dx, [_port]
        add dx, 4
        mov al, 03h                     ; DTR and RTS
        out dx, al
.timer: mov word [timer+ecb.handler], on_tick
        mov [timer+ecb.handler+2], cs
        mov ax, [_socket]
        mov [timer+ecb.socket], ax
        call set_timer
        pop di
        pop si
        ret

; A far call, since it comes from another copy of the program.
_stop_resident:
        call own_segments
        mov si, timer
        mov bx, CANCEL
        call ipx
        cmp word [_state], ASKING
        jb .close
        call await_sender
        mov si, sender
        mov bx, TERMINATE
        xor cx, cx
        call post
        call await_sender
        mov word [_state], APART
.close: call part
        mov dx, [_socket]
        mov bx, CLOSE_SOCKET
        call ipx
        retf

; SPX gives up by itself if the server does not answer.
await_sender:
        sti
        mov bx, IDLE
        call ipx
        cmp byte [sender+ecb.in_use], 0
        jne await_sender
        ret

; The timer is set again only at the end, so this never runs twice at once.
on_tick:
        call own_segments
        mov [callers_stack], sp
        mov [callers_stack+2], ss
        mov ax, cs
        mov ss, ax
        mov sp, stack
        sti
        call receive
        call talk
        call print
        cli
        call set_timer
        cli
        mov ss, [callers_stack+2]
        mov sp, [callers_stack]
        retf

; Gives the connection up, with the bytes that are not printed. The token and the count stay,
; so that the server can go on from there.
part:   cmp word [_state], APART
        je .done
        mov dx, [connection]
        mov bx, ABORT
        call ipx
        mov word [_state], APART
        mov word [pause], RETRY_TICKS
        mov word [ring_used], 0
.done:  ret

; Takes the packets that have come, in the order of their numbers.
receive:
        mov si, listeners
.look:  cmp byte [si+ecb.in_use], 0
        jne .other
        cmp word [_state], ASKING
        jb .again                       ; it is left from the last connection
        cmp byte [si+ecb.failure], 0
        jne .lost
        cmp byte [si+ecb.datastream], TERMINATION
        je .lost
        mov ax, [si+ecb.sequence]
        xchg al, ah
        cmp ax, [expected]
        jne .other
        inc word [expected]
        push si
        call take
        pop si
        call listen
        jmp receive
.lost:  call part
.again: call listen
.other: add si, LISTENER_SIZE
        cmp si, ring
        jb .look
        ret

; Takes the message of the block at SI.
take:   mov cx, [si+ecb.packet+2]
        xchg cl, ch
        sub cx, HEADERS + 1
        add si, ecb.data
        cmp word [_state], ASKING
        je take_answer
        lodsb
        cmp al, 'B'
        je take_beginning
        mov ax, RING_SIZE
        sub ax, [ring_used]
        cmp cx, ax
        ja part                         ; no server of ours sends that
        mov bx, [ring_start]
        add bx, [ring_used]
        add [ring_used], cx
        jcxz .done
.copy:  and bx, RING_SIZE - 1
        lodsb
        mov [ring+bx], al
        inc bx
        loop .copy
.done:  ret

take_answer:
        lodsw
        mov [_refusal], ax
        test ax, ax
        jnz part
        mov word [_state], SERVING
        mov byte [serial], 0
        mov byte [has_news], 1
        ret

take_beginning:
        mov word [ring_used], 0
        mov byte [has_news], 1
        lodsb
        mov [serial], al
        lodsw
        mov dx, [si]
        mov bx, ax
        or bx, dx
        jz .afresh                      ; token 0 is never resumed
        cmp ax, [token]
        jne .afresh
        cmp dx, [token+2]
        je .done
.afresh:
        mov [token], ax
        mov [token+2], dx
        mov word [count], 0
        mov word [count+2], 0
.done:  ret

; Sends what the state calls for, once the last packet has arrived.
talk:   mov si, sender
        cmp byte [si+ecb.in_use], 0
        jne .done
        cmp word [_state], APART
        je .connect
        cmp byte [si+ecb.failure], 0
        jne part
        cmp word [_state], CONNECTING
        je .ask
        cmp word [_state], SERVING
        jne .done
        cmp byte [has_news], 0
        je .done
        call is_drained
        jz .done
        mov byte [has_news], 0
        mov si, report
        mov di, sender + ecb.data
        mov cx, REPORT_SIZE
        rep movsb
        mov cx, REPORT_SIZE
        jmp .send
.ask:   mov word [_state], ASKING
        mov word [si+ecb.data], VERSION << 8 | SERVE_PRINTER
        mov al, [_printer]
        mov [si+ecb.data+2], al
        mov cx, 3
.send:  mov si, sender
        mov byte [si+ecb.datastream-1], 0       ; the control byte
        mov byte [si+ecb.datastream], 0
        mov bx, SEND
        jmp post
.connect:
        dec word [pause]
        jnz .done
        mov word [pause], RETRY_TICKS
        mov si, _server_address
        mov di, sender + ecb.to
        mov cx, 12
        rep movsb
        mov si, sender
        mov ax, WITH_WATCHDOG
        mov bx, CONNECT
        call post
        test al, al
        jnz .done
        mov [connection], dx
        mov word [expected], 0
        mov word [_state], CONNECTING
.done:  ret

; Clears the zero flag if no byte that was counted is still inside the port.
is_drained:
        mov al, 40h
        cmp word [_handshake], PARALLEL
        je .test
        mov dx, [_port]
        add dx, 5
        in al, dx
.test:  test al, 40h
        ret

; Hands the port bytes for as long as it takes them and the tick's polls last.
; A printer that is busy at the first poll costs no more.
print:  mov cx, PARALLEL_POLLS
        mov si, ask_parallel
        mov di, put_parallel
        cmp word [_handshake], PARALLEL
        je .first
        mov cx, SERIAL_POLLS
        mov si, ask_serial
        mov di, put_serial
.first: call si
        jz .note
.ready: cmp word [ring_used], 0
        je .note
        mov bx, [ring_start]
        mov al, [ring+bx]
        inc bx
        and bx, RING_SIZE - 1
        mov [ring_start], bx
        dec word [ring_used]
        call di
        add word [count], 1
        adc word [count+2], 0
        mov byte [has_news], 1
.wait:  dec cx
        jz .note
        call si
        jz .wait
        jmp .ready
.note:  cmp ah, [trouble]
        je .done
        mov [trouble], ah
        mov byte [has_news], 1
.done:  ret

; The ask_ routines put the trouble in AH, and clear the zero flag if the port can take a byte.

ask_parallel:
        mov dx, [_port]
        inc dx
        in al, dx
        mov ah, OUT_OF_PAPER
        test al, 20h
        jnz not_ready
        mov ah, OFF_LINE
        test al, 10h                    ; selected
        jz not_ready
        test al, 08h                    ; no error
        jz not_ready
        mov ah, NO_TROUBLE
        test al, 80h                    ; not busy
        ret

not_ready:
        xor al, al
        ret

ask_serial:
        mov dx, [_port]
        add dx, 6
        cmp word [_handshake], XON_XOFF
        je .by_characters
        in al, dx
        dec dx
        mov ah, OFF_LINE
        test al, 20h                    ; DSR
        jz not_ready
        mov ah, NO_TROUBLE
        test al, 10h                    ; CTS
        jz not_ready
        in al, dx
        test al, 20h                    ; there is room for a byte
        ret
.by_characters:
        dec dx
        mov ah, NO_TROUBLE
        in al, dx
        test al, 01h                    ; the printer has sent something
        jnz .read
        cmp byte [held_off], 0
        jne not_ready
        test al, 20h
        ret
.read:  mov dx, [_port]
        in al, dx
        and al, 7Fh
        sub al, 11h                     ; XON is now 0, and XOFF 2
        test al, 0FDh
        jnz not_ready
        mov [held_off], al
        jmp not_ready

; Each read gives a signal the microsecond that a printer needs.
put_parallel:
        mov dx, [_port]
        out dx, al
        in al, dx
        inc dx
        inc dx
        mov al, 0Dh                     ; strobe
        out dx, al
        in al, dx
        mov al, 0Ch
        out dx, al
        ret

put_serial:
        mov dx, [_port]
        out dx, al
        ret

_resident_end:
