# A domain with nested groups, a disabled account and a name that needs escaping.
set -eu
cd /root
export LC_ALL=C.UTF-8
apt-get install --yes --no-install-recommends openssl
systemctl disable smbd nmbd winbind samba-ad-dc
systemctl kill --signal=KILL smbd nmbd winbind || :
rm /etc/samba/smb.conf
openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=dc.ad.test -addext subjectAltName=DNS:dc.ad.test \
  -keyout key.pem -out ca.pem
openssl x509 -in ca.pem -outform der -out ca.der
# A container may not set the attributes in which Samba keeps ACLs.
samba-tool domain provision --realm=AD.TEST --domain=AD --server-role=dc --dns-backend=NONE --host-name=dc \
  --adminpass=Admin-Password-1 --option='vfs objects = dfs_samba4 acl_xattr xattr_tdb' \
  --option='idmap config * : range = 30000-40000' --option='tls keyfile = /root/key.pem' \
  --option='tls certfile = /root/ca.pem' --option='tls cafile = /root/ca.pem'
for user in reader Alice mallory gone labadmin; do samba-tool user create $user "$(echo $user | sed 's/./\u&/')-Password-1"; done
samba-tool user create bob Bob-Password-1 --given-name=Bob --surname='(Jr.)'
samba-tool user rename bob --force-new-cn='Bøb\, (Jr.)'
samba-tool user disable gone
for group in 'GPU Lab' vision interns; do samba-tool group add "$group"; done
samba-tool group addmembers 'GPU Lab' Alice,vision,gone
samba-tool group addmembers vision interns
samba-tool group addmembers interns bob
systemctl unmask samba-ad-dc
systemctl start samba-ad-dc
