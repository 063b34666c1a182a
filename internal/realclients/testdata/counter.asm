; Adds one to the first word of G:\COUNTER.DBF, ROUNDS times, under DOS's own
; record lock. It starts once G:\GO exists, so that two machines overlap.
; It prints COUNTED, and WAITED too if it ever found the record locked.
        org 100h
ROUNDS  equ 1000

start:  mov ax, 3D40h
        mov dx, go
        int 21h
        jc start
        mov ax, 3D42h           ; read and write, deny none
        mov dx, counter
        int 21h
        jc quit
        mov bx, ax
        mov bp, ROUNDS
round:  mov al, 0
        call record
        jnc locked
        mov byte [waited], ' '
        jmp round
locked: mov ah, 3Fh
        call transfer
        inc word [count]
        mov ah, 40h
        call transfer
        mov al, 1
        call record
        jc quit
        dec bp
        jnz round
        mov ah, 9
        mov dx, done
        int 21h
quit:   mov ax, 4C00h
        int 21h

record: mov ah, 5Ch             ; AL: 0 locks, 1 unlocks; the byte is dBase's, above 2 GB
        mov cx, 0EFFFh
        mov dx, 0FFFEh
        xor si, si
        mov di, 1
        int 21h
        ret

transfer:                       ; AH: 3Fh reads the count, 40h writes it
        push ax
        mov ax, 4200h
        xor cx, cx
        xor dx, dx
        int 21h
        pop ax
        mov cx, 2
        mov dx, count
        int 21h
        jc quit
        ret

go      db 'G:\GO', 0
counter db 'G:\COUNTER.DBF', 0
count   dw 0
done    db 'COUNTED'
waited  db '$WAITED$'
