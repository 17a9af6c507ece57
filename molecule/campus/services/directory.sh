# The campus's OpenLDAP and KDC, which Mountwright does not run. They live on the server only to spare a machine.
set -eu
systemctl disable --now slapd
mkdir -p /var/lib/campus
cd /var/lib/campus
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=campus \
  -addext subjectAltName=IP:192.0.2.11 -keyout key.pem -out ca.pem 2>/dev/null
cat >slapd.conf <<'END'
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
# As rfc2307bis has them, where a group can hold groups.
attributetype ( 1.3.6.1.1.1.1.3 NAME 'homeDirectory' EQUALITY caseExactIA5Match SYNTAX 1.3.6.1.4.1.1466.115.121.1.26 )
objectclass ( 1.3.6.1.1.1.2.0 NAME 'posixAccount' AUXILIARY MUST ( uid $ uidNumber $ gidNumber ) MAY ( userPassword $ homeDirectory ) )
objectclass ( 1.3.6.1.1.1.2.2 NAME 'posixGroup' STRUCTURAL MUST ( cn $ gidNumber ) MAY member )
modulepath /usr/lib/ldap
moduleload back_mdb
TLSCertificateFile /var/lib/campus/ca.pem
TLSCertificateKeyFile /var/lib/campus/key.pem
sizelimit 500
database mdb
suffix dc=campus,dc=test
directory /var/lib/campus
index objectClass,uid,uidNumber,gidNumber,cn,member eq
access to * by dn.exact=gidNumber=0+uidNumber=0,cn=peercred,cn=external,cn=auth write by users read by * auth
END

user() { printf 'dn: uid=%s,dc=campus,dc=test\nobjectClass: account\nobjectClass: posixAccount\nuid: %s\nuidNumber: %s\ngidNumber: %s\nuserPassword: %s\n\n' "$1" "$1" "$2" "$3" "${4:-none}"; }
group() {
  printf 'dn: cn=%s,dc=campus,dc=test\nobjectClass: posixGroup\ncn: %s\ngidNumber: %s\n' "$1" "$1" "$2"
  shift 2
  for member; do echo "member: $member,dc=campus,dc=test"; done
  echo
}
{
  printf 'dn: dc=campus,dc=test\nobjectClass: domain\ndc: campus\n\n'
  user reader 19000 19000 'PLANTED-reader pass#1'
  user alice 20001 19000
  user bob 25002 19000
  user carol 20004 19000
  user mallory 20009 19000
  for number in $(seq 230); do user "student$number" $((40000 + number)) 30003; done
  group everyone 19000
  group lab 30000 uid=bob cn=vision cn=class
  group vision 30001 uid=alice uid=carol cn=lab
  group class 30003
} | slapadd -q -f slapd.conf
cat >/etc/systemd/system/campus-ldap.service <<'END'
[Service]
Type=forking
ExecStart=/usr/sbin/slapd -f /var/lib/campus/slapd.conf -h "ldap:/// ldaps:/// ldapi:///"
END

cat >/etc/krb5kdc/kdc.conf <<'END'
[realms]
CAMPUS.TEST = {
  acl_file = /etc/krb5kdc/kadm5.acl
  default_principal_flags = +preauth
}
END
printf 'lab/admin@CAMPUS.TEST aci %s/*@CAMPUS.TEST\n' host nfs >/etc/krb5kdc/kadm5.acl
sed -i 's/default_realm = .*/default_realm = CAMPUS.TEST/' /etc/krb5.conf
kdb5_util create -s -P master >/dev/null
for user in alice bob carol mallory; do kadmin.local add_principal -pw "$user-password" "$user"; done
kadmin.local add_principal -pw PLANTED-admin-password lab/admin
systemctl daemon-reload
systemctl restart campus-ldap krb5-kdc krb5-admin-server
