; The Windows installer of dist\gridproof. `dev.py bundle` builds it, lists its files, and runs, from the root:
;   makensis -NOCD build_scripts/installer.nsi

; NSIS for Windows makes only 32-bit installers. Debian's also makes 64-bit ones, which Wine runs without a 32-bit half.
!if /FileExists "${NSISDIR}\Stubs\lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!searchparse /file "engine\utils\version.py" 'VERSION = "' VERSION '"'
!define APP "gridproof-gui.exe"
!define LIST "installed.txt"
!define SHORTCUT "$SMPROGRAMS\Gridproof.lnk"
!define CLASSES "Software\Classes"
!define KIND "Gridproof.Table"
!define AMONG_APPS "Software\Microsoft\Windows\CurrentVersion\Uninstall\Gridproof"

Name "Gridproof"
OutFile "dist\gridproof-${VERSION}-setup.exe"
RequestExecutionLevel user
InstallDir "$LOCALAPPDATA\Programs\Gridproof"
InstallDirRegKey HKCU "${AMONG_APPS}" "InstallLocation"
SetCompressor /SOLID lzma
ManifestDPIAware true
ManifestSupportedOS all
AllowSkipFiles off
BrandingText "Gridproof ${VERSION}"

!define MUI_ICON "build\made\gridproof.ico"
!define MUI_UNICON "build\made\gridproof.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs Gridproof ${VERSION} for you alone, and adds it to the Start menu. \
  It needs no administrator rights.$\r$\n$\r$\nAn older version is replaced, and your tables are kept."
!define MUI_FINISHPAGE_RUN "$INSTDIR\${APP}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes Gridproof. Your tables, and any files of your own in its folder, are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro ForEachType action
  !insertmacro ${action} .csv
  !insertmacro ${action} .tsv
  !insertmacro ${action} .txt
  !insertmacro ${action} .xlsx
  !insertmacro ${action} .xlsm
  !insertmacro ${action} .xlsb
  !insertmacro ${action} .xls
  !insertmacro ${action} .ods
!macroend

!macro Offer extension
  WriteRegStr HKCU "${CLASSES}\${extension}\OpenWithProgids" "${KIND}" ""
!macroend

!macro Withdraw extension
  DeleteRegValue HKCU "${CLASSES}\${extension}\OpenWithProgids" "${KIND}"
  DeleteRegKey /ifnosubkeys /ifnovalues HKCU "${CLASSES}\${extension}\OpenWithProgids"
  DeleteRegKey /ifnosubkeys /ifnovalues HKCU "${CLASSES}\${extension}"
!macroend

; A running program cannot be opened for writing.
!macro AwaitClosed program
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $1 "${program}" a
    ${IfNot} ${Errors}
      FileClose $1
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} 'MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Gridproof is running. Close it, then choose Retry." /SD IDCANCEL IDRETRY'
      SetErrorLevel 2
      Abort "Gridproof is running, so nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

; Removes what the folder's own list names. A folder goes only if that leaves it empty.
!macro RemoveInstalled folder
  !insertmacro AwaitClosed "${folder}\${APP}"
  !insertmacro AwaitClosed "${folder}\gridproof.exe"
  ClearErrors
  FileOpen $1 "${folder}\${LIST}" r
  ${IfNot} ${Errors}
    ${Do}
      FileReadUTF16LE $1 $2
      StrCpy $2 $2 -2  ; without CR LF
      ${If} $2 == ""
        ${Break}
      ${EndIf}
      Delete "${folder}\$2"
      RMDir "${folder}\$2"
    ${Loop}
    FileClose $1
    Delete "${folder}\${LIST}"
    Delete "${folder}\uninstall.exe"
    RMDir "${folder}"
  ${EndIf}
!macroend

!macro AnnounceTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"  ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    MessageBox MB_ICONSTOP "Gridproof needs Windows 10 or newer." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section
  ReadRegStr $0 HKCU "${AMONG_APPS}" "InstallLocation"
  ${If} $0 != ""
    !insertmacro RemoveInstalled $0
  ${EndIf}
  !insertmacro RemoveInstalled $INSTDIR

  ; These come first, so that an installation which is cut short can be removed.
  SetOutPath $INSTDIR
  File "build\made\${LIST}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${AMONG_APPS}" "DisplayName" "Gridproof"
  WriteRegStr HKCU "${AMONG_APPS}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${AMONG_APPS}" "DisplayIcon" "$INSTDIR\${APP}"
  WriteRegStr HKCU "${AMONG_APPS}" "Publisher" "The Gridproof project"
  WriteRegStr HKCU "${AMONG_APPS}" "InstallLocation" $INSTDIR
  WriteRegStr HKCU "${AMONG_APPS}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${AMONG_APPS}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${AMONG_APPS}" "NoModify" 1
  WriteRegDWORD HKCU "${AMONG_APPS}" "NoRepair" 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${AMONG_APPS}" "EstimatedSize" $0

  File /r "dist\gridproof\*"
  CreateShortcut "${SHORTCUT}" "$INSTDIR\${APP}"

  WriteRegStr HKCU "${CLASSES}\${KIND}" "" "Table"
  WriteRegStr HKCU "${CLASSES}\${KIND}\DefaultIcon" "" "$INSTDIR\${APP},0"
  WriteRegStr HKCU "${CLASSES}\${KIND}\shell\open\command" "" '"$INSTDIR\${APP}" "%1"'
  ; Despite its name, this keeps Windows from making Gridproof the default for a type that has none.
  WriteRegNone HKCU "${CLASSES}\${KIND}" "AllowSilentDefaultTakeOver"
  !insertmacro ForEachType Offer
  !insertmacro AnnounceTypes
SectionEnd

Section Uninstall
  !insertmacro RemoveInstalled $INSTDIR
  Delete "${SHORTCUT}"
  !insertmacro ForEachType Withdraw
  DeleteRegKey HKCU "${CLASSES}\${KIND}"
  DeleteRegKey HKCU "${AMONG_APPS}"
  !insertmacro AnnounceTypes
SectionEnd
