# A stdio server for the tests. `sh shop.sh fixed` answers rightly.
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
text() { answer "{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}],\"isError\":${2:-false}}"; }
safe='"annotations":{"readOnlyHint":true}'
item='"inputSchema":{"type":"object","properties":{"item":{"type":"string"}},"required":["item"]}'
echo $$ >> pids
while read -r line; do
  id=${line#*'"id":'}; id=${id%%[!0-9]*}
  case $line in *'"tools/call"'*) echo "$line" >> called;; esac
  case $1:$line in
    *'"initialize"'*) answer '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}';;
    *'"cursor":"2"'*) answer "{\"tools\":[{\"name\":\"order\",$item},{\"name\":\"list\",$safe,\"inputSchema\":{\"type\":\"object\"}}]}";;
    *'"tools/list"'*) answer "{\"tools\":[{\"name\":\"stock\",$safe,$item}],\"nextCursor\":\"2\"}";;
    fixed:*'"name":"stock"'*'"item":"gone"'*) text 'Error: no item gone' true;;
    *'"name":"stock"'*'"item":"gone"'*) text 'Error: no item gone';;
    renamed:*'"name":"stock"'*) text '{\"amount\":12}';;
    *'"name":"stock"'*) text '{\"count\":12}';;
    *'"name":"order"'*) text 'Ordered.';;
    fixed:*'"name":"list"'*) text 'The list is empty.';;
    *'"name":"list"'*) answer '{"content":[]}';;
    *'"name":"string"'*) answer '{"content":"12"}';;
    *'"name":"noisy"'*) echo 'working'; printf 'done'; text 'ok';;
    *'"name":"secret"'*) echo 'key sk-abcdefghij0123456789ABCDEF' >&2; text 'password=hunter2x9 \u001b[2J';;
    *'"name":"asks"'*) echo '{"jsonrpc":"2.0","id":"p","method":"ping"}'; read -r _; text 'pong came';;
    *'"name":"invalid"'*) answer '{"content":NaN}';;
    *'"name":"crash"'*) echo 'MemoryError: out of memory' >&2; exit 3;;
    *'"name":"hang"'*) trap '' TERM; sleep 600 & echo $! >> pids; wait;;
    *'"name":"flood"'*) yes;;
    *'"name":"endless"'*) tr '\0' x < /dev/zero;;
  esac
done
[ "$1" != late ] || echo 'buffered until exit'
